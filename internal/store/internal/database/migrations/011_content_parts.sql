-- In SQLite, contents.raw has only the start of a long message. The rest follows here, in the order of position.
CREATE TABLE content_parts (
    message  BIGINT NOT NULL,
    position BIGINT NOT NULL,
    raw      {{.Bytes}} NOT NULL,
    PRIMARY KEY (message, position)
);
