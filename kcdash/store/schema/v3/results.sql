-- Results are keyed by code that has changed, and can all be computed again.
DELETE FROM results;
