-- Format 2 counted every blank as wrong unless the user chose otherwise. A course with quizzes keeps that.
INSERT OR IGNORE INTO settings SELECT 'scoring_rules', '{"blanks": "wrong"}' WHERE EXISTS (FROM marks);
