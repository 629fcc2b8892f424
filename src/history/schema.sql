CREATE TABLE records (
    key INTEGER PRIMARY KEY,   -- 0 and 1 for the ledger, or XXH3 of a transcript's path or of a skill's id
    checksum INTEGER NOT NULL, -- XXH3 of body, seeded with key
    body BLOB NOT NULL         -- CBOR, with the tags in records.rs
);
