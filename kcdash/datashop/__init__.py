"""Reading and writing DataShop's files."""

# What can be exported, with each file's ending.
FORMATS = {
    "kc-model": ".txt",
    "student-step": ".txt",
    "transactions": ".txt",
    "table": ".csv",
    "raw-kcs": ".jsonl",
    "kt-benchmark": ".zip",
}
