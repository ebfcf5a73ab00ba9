"""The formats that a KC model can be exported in."""

# Each with its file's ending.
FORMATS = {
    "kc-model": ".txt",
    "student-step": ".txt",
    "transactions": ".txt",
    "table": ".csv",
    "raw-kcs": ".jsonl",
    "kt-benchmark": ".zip",
}
