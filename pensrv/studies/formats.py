"""What a study can be downloaded as: each format's end of the file name, and media type."""

CSV = "text/csv; charset=utf-8"
FORMATS = {
    "jsonl": (".jsonl", "application/jsonl"),
    "inkml": ("-inkml.zip", "application/zip"),
    "answers": ("-answers.csv", CSV),
    "samples": ("-samples.csv", CSV),
    "votes": ("-votes.csv", CSV),
}
