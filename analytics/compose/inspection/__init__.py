"""Ways to inspect any classifier or regressor."""

PROBES = {
    "waterfall": "waterfall:ExplainOne",
    "beeswarm": "beeswarm:ExplainMany",
    "importance": "importance:Importance",
    "dependence": "dependence:Dependence",
    "overlay": "overlay:Overlay",
    "surface": "surface:Surface",
    "surrogate": "surrogate:SurrogateTree",
}
