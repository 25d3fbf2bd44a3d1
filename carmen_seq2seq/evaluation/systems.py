"""The systems that can be scored, by their names on the command line and in JSON."""

SYSTEMS = {
    "carmen": "Carmen",
    "legacy": "Carmen (older)",
    "lookup": "Look-up table",
    "lookup_alone": "Look-up alone",
    "chained": "Carmen, then model",
    "pipeline": "Carmen + model",
    "model": "Model",
    "forced": "Model (forced)",
    "bound": "Carmen on truth",
}
