-- The terms of the latest rows, until there are enough of them to be indexed together.
CREATE TABLE new_message_terms (rowid {{.Key}}, terms {{if .Postgres}}TSVECTOR{{else}}TEXT{{end}} NOT NULL);
CREATE TABLE new_verdict_terms (rowid {{.Key}}, terms {{if .Postgres}}TSVECTOR{{else}}TEXT{{end}} NOT NULL);

-- From here on, contents.sha256 covers only the envelope and the length, and a retry is compared with raw itself.
-- contents.details no longer repeats the reasons and the findings, which have columns.
