"""Speaks to a real server as Dash's script in a browser would, at a small part of the cost."""

import copy
import json
import re
import time

import requests

from tests.browser.driving import PATIENCE, Server


class ClassServer(Server):
    """A class that listens on loopback only."""

    def __init__(self, home, *arguments, **settings):
        super().__init__(home, "--class", "--host", "127.0.0.1", *arguments, **settings)
        self.link, self.join, self.code = (
            re.search(pattern, self.process.stdout.readline()).group(1)
            for pattern in (r"(/teach/\S+)", r"(http\S+)", r"code (\w+)")
        )


def name_of(id):
    return id if isinstance(id, str) else json.dumps(id, sort_keys=True, separators=(",", ":"))


def outputs_of(callback):
    if callback.get("no_output"):
        return []
    parts = callback["output"].strip(".").split("...")
    return [dict(zip(("id", "property"), part.rsplit(".", 1), strict=True)) for part in parts]


class Caller:
    """One browser. `props` holds the components that it has been sent, by id."""

    def __init__(self, url, entry_path, **form):
        self.url, self.http, self.props, self.heard = url, requests.Session(), {}, []
        self.awaited = None  # the latest news of a job that a callback had to wait for
        self.http.trust_env = False
        self.http.get(url + entry_path)
        if form:
            self.http.post(url + entry_path, data=form).raise_for_status()
        listed = self.http.get(f"{url}/_dash-dependencies").json()
        self.callbacks = [
            callback for callback in listed if not callback.get("clientside_function")
        ]

    def new_tab(self):
        tab = copy.copy(self)
        tab.http, tab.props, tab.heard, tab.awaited = requests.Session(), {}, [], None
        tab.http.trust_env = False
        tab.http.cookies.update(self.http.cookies)
        return tab

    def open(self, address):
        path, mark, query = address.partition("?")
        self.props = {}
        said = self.set("url", pathname=path, search=mark + query)
        if replaced := self.props.get("replace-address"):
            return self.open(replaced["data"]["address"])
        return said

    def set(self, id, **props):
        """Change a component and run the callbacks that listen. Returns all that they said."""
        self.fill(id, **props)
        start, trigger = len(self.heard), {"id": id, "property": next(iter(props))}
        for callback in self.callbacks:
            wanted = [
                source for source in callback["inputs"] if source["property"] == trigger["property"]
            ]
            if any(_matches(source["id"], id) for source in wanted):
                self.call(callback, trigger).raise_for_status()
        return "".join(self.heard[start:])

    def fill(self, id, **props):
        self.props.setdefault(name_of(id), {"id": id}).update(props)

    def click(self, id, counter="n_clicks"):
        return self.set(id, **{counter: 1}) + self.wait()

    def wait(self):
        """Poll every job that is on the page until it ends."""
        said, deadline = "", time.monotonic() + PATIENCE / 1000
        while timers := [props for props in self.props.values() if _is_timer(props)]:
            assert time.monotonic() < deadline
            time.sleep(timers[0]["interval"] / 1000)
            for timer in timers:
                timer["max_intervals"] = 0  # until the server asks for another tick
                said += self.set(timer["id"], n_intervals=1)
        return said

    def upload(self, name, content):
        answer = self.http.post(f"{self.url}/upload", params={"name": name}, data=content).json()
        return self.set("upload-answer", data=answer) + self.wait()

    def call(self, callback, trigger):
        outputs = [self._resolve(output, trigger["id"], False) for output in outputs_of(callback)]
        body = {
            "output": callback["output"],
            "outputs": outputs if len(outputs) != 1 or callback["output"][0] == "." else outputs[0],
            "inputs": [self._resolve(source, trigger["id"]) for source in callback["inputs"]],
            "state": [self._resolve(source, trigger["id"]) for source in callback["state"]],
            "changedPropIds": [f"{name_of(trigger['id'])}.{trigger['property']}"],
        }
        response = self.http.post(f"{self.url}/_dash-update-component", json=body)
        while response.status_code == 202:  # the callback is waiting for a worker
            self.awaited = response.json()
            time.sleep(response.json()["pause"] / 1000)
            response = self.http.get(self.url + response.json()["again"])
        if response.status_code == 200:
            answer = response.json()
            self.heard.append(json.dumps(answer, ensure_ascii=False))
            for id, props in (
                *answer.get("response", {}).items(),
                *answer.get("sideUpdate", {}).items(),
            ):
                self.fill(json.loads(id) if id.startswith("{") else id, **props)
            self._absorb(answer)
            if '"id": "build-drawn"' in self.heard[-1]:  # as a browser asks for them
                self.set("build-drawn", n_intervals=1)
        return response

    def matching(self, pattern):
        return [props["id"] for props in self.props.values() if _matches(pattern, props["id"])]

    def _resolve(self, dependency, trigger, with_value=True):
        def item(id):
            name = dependency["property"].partition("@")[0]
            value = {"value": self.props.get(name_of(id), {}).get(name)} if with_value else {}
            return {"id": id, "property": name, **value}

        if not dependency["id"].startswith("{"):
            return item(dependency["id"])
        pattern = {
            key: trigger.get(key, "") if part == ["MATCH"] and isinstance(trigger, dict) else part
            for key, part in json.loads(dependency["id"]).items()
        }
        if any(isinstance(part, list) for part in pattern.values()):
            return [item(id) for id in self.matching(name_of(pattern))]
        return item(pattern)

    def _absorb(self, node):
        if isinstance(node, dict) and "id" in node.get("props", ()):
            self.props[name_of(node["props"]["id"])] = dict(node["props"])
        for child in (
            node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        ):
            self._absorb(child)


def _matches(pattern, id):
    if isinstance(id, str) or not pattern.startswith("{"):
        return pattern == id
    wanted = json.loads(pattern)
    return wanted.keys() == id.keys() and all(
        isinstance(part, list) or part == id[key] for key, part in wanted.items()
    )


def _is_timer(props):
    id = props["id"]
    return isinstance(id, dict) and id.get("waiting") == "timer" and props.get("max_intervals")
