-- What was seen in each transcript, whether or not it is still on disk.
CREATE TABLE transcripts (
    key INTEGER PRIMARY KEY,   -- XXH3 of its path within the config folder
    stamp INTEGER NOT NULL,    -- of the file's size and times when it was read
    rules INTEGER NOT NULL,    -- of the rules it was read by
    checksum INTEGER NOT NULL, -- XXH3 of body
    body BLOB NOT NULL         -- a Transcript, in postcard encoding
);

-- Skill folders with unusual paths, and folders on PATH that lead into a skill.
CREATE TABLE watched (
    is_command_folder INTEGER NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (is_command_folder, path)
);

-- The files that skills have had.
CREATE TABLE sightings (
    skill_id TEXT NOT NULL,
    file TEXT NOT NULL,
    version TEXT NOT NULL,     -- of the plugin, or empty
    appeared INTEGER NOT NULL, -- milliseconds since 1970, like every time here
    is_orphan INTEGER NOT NULL,
    led_since INTEGER,         -- when it stopped being an orphan
    PRIMARY KEY (skill_id, file, version)
);

-- What the user asked to forget, so that transcripts still on disk do not bring it back.
CREATE TABLE forgotten (
    session TEXT,              -- null for every session
    before INTEGER NOT NULL
);

-- When history was brought up to date, at most once an hour.
CREATE TABLE syncs (time INTEGER NOT NULL);
