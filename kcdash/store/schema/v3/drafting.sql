-- A reply to a prompt that asks for lines of text, as it came.
ALTER TABLE replies ADD COLUMN text VARCHAR DEFAULT '';

-- A language model's choices of objective now stand until a person changes them, so none waits for a proposal.
CREATE TEMPORARY MACRO format_3(document) AS json_merge_patch(document, if(
    (document ->> '$.choices') = '', '{"choices": null}', '{"choices": null, "unchecked_items": []}'
)::JSON);
UPDATE kc_models SET document = format_3(document);
UPDATE edits SET forward = format_3(forward), backward = format_3(backward);
DROP MACRO format_3;
