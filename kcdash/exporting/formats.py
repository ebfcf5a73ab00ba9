"""The formats that a KC model can be exported in."""

# Each with its file's ending.
FORMATS = {
    "kc-model": ".txt",
    "student-step": ".txt",
    "transactions": ".txt",
    "table": ".csv",
    "topics": ".csv",
    "mastery": ".csv",
    "students": ".csv",
    "canvas-outcomes": ".csv",
    "parameters": ".csv",
    "student-ids": ".csv",
    "raw-kcs": ".jsonl",
    "kt-benchmark": ".zip",
}
