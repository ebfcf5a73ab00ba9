-- Results are keyed in a new way, and can all be computed again.
DELETE FROM results;

-- What steers a model leaves its recipe. Format 1's topics tag items, so they stay as ordinary KCs.
-- A k that was chosen on every student's answers counts as tuning.
CREATE TEMPORARY MACRO format_2(document) AS json_merge_patch(document, json_object(
    'seen_items', coalesce(document -> '$.recipe.items', '[]'),
    'from_question_table', coalesce((document ->> '$.recipe.source') = 'question table', false),
    'tuned', (document ->> '$.tuned') = 'true' OR (document ->> '$.recipe.candidates') IS NOT NULL,
    'named_by', coalesce(document ->> '$.recipe.named_by', ''),
    'shaped', false,
    'from_objectives', false,
    'chosen_by', '',
    'choices', '',
    'unchecked_items', '[]'::JSON,
    'topics', '{}'::JSON,
    'recipe', '{"items": null, "source": null, "topics": null, "candidates": null, "named_by": null}'::JSON
));
UPDATE kc_models SET document = format_2(document);
UPDATE edits SET forward = format_2(forward), backward = format_2(backward);
DROP MACRO format_2;
