"""Results of quizzes: each platform describes its layout, and one reader reshapes and scores them all."""
