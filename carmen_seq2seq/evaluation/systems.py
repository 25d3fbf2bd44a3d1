"""The systems that can be scored, by their names on the command line and in JSON."""

SYSTEMS = {
    "carmen": "Carmen",
    "legacy": "Carmen (older)",
    "lookup": "Look-up table",
    "pipeline": "Carmen + model",
    "model": "Model",
    "forced": "Model (forced)",
    "bound": "Carmen on truth",
}
