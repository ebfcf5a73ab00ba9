"""Transfer: how much a student's record on other questions of a KC tells about their next answer."""
