"""Ways to inspect any classifier or regressor. They need nothing from it but predictions."""

PROBES = {
    "importance": "importance:Importance",
    "dependence": "dependence:Dependence",
    "overlay": "overlay:Overlay",
    "surface": "surface:Surface",
    "surrogate": "surrogate:SurrogateTree",
}
