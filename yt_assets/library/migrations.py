"""The schema, as numbered steps. A library's format version is the number of steps applied. Only ever append."""

_SPAN = "STRUCT(start_s DOUBLE, end_s DOUBLE, text VARCHAR)"

# Large tables have no keys: DuckDB would load and rewrite their indexes on every brief connection.
MIGRATIONS = [
    f"""
    CREATE TABLE state (key VARCHAR PRIMARY KEY, value VARCHAR NOT NULL);

    CREATE TABLE videos (
        video_id VARCHAR PRIMARY KEY,
        url VARCHAR NOT NULL,
        title VARCHAR,
        channel_id VARCHAR,
        channel VARCHAR,
        published TIMESTAMP,
        duration_s INTEGER,
        live_status VARCHAR,
        is_short BOOLEAN,
        description VARCHAR,
        tags VARCHAR,
        chapters JSON,
        fingerprint VARCHAR,
        origin VARCHAR NOT NULL,
        method VARCHAR NOT NULL DEFAULT 'auto',
        subscription_id VARCHAR,
        stage VARCHAR NOT NULL DEFAULT 'discovered',
        failure_kind VARCHAR,
        failure_message VARCHAR,
        retry_at TIMESTAMP,
        attempts INTEGER NOT NULL DEFAULT 0,
        added_at TIMESTAMP NOT NULL,
        embedded_at TIMESTAMP,
        revision VARCHAR,
        rating TINYINT NOT NULL DEFAULT 0,
        digest_day DATE
    );

    CREATE TABLE transcripts (
        video_id VARCHAR NOT NULL,
        source VARCHAR NOT NULL,
        lang VARCHAR,
        cue_count INTEGER NOT NULL,
        end_s DOUBLE NOT NULL,
        created_at TIMESTAMP NOT NULL
    );

    CREATE TABLE cue_pages (
        video_id VARCHAR NOT NULL,
        page INTEGER NOT NULL,
        cues STRUCT(start_s DOUBLE, end_s DOUBLE, text VARCHAR, words {_SPAN}[])[] NOT NULL
    );

    CREATE SEQUENCE chunk_ids;
    CREATE TABLE chunks (
        chunk_id BIGINT NOT NULL DEFAULT nextval('chunk_ids'),
        video_id VARCHAR NOT NULL,
        kind VARCHAR NOT NULL,
        position INTEGER NOT NULL,
        chapter VARCHAR,
        sentences {_SPAN}[] NOT NULL
    );

    CREATE TABLE embeddings (
        chunk_id BIGINT NOT NULL,
        video_id VARCHAR NOT NULL,
        model VARCHAR NOT NULL,
        vector FLOAT[] NOT NULL
    );

    CREATE TABLE summaries (
        video_id VARCHAR NOT NULL,
        version INTEGER NOT NULL,
        summary_md VARCHAR NOT NULL,
        highlights JSON NOT NULL,
        qa JSON NOT NULL,
        model VARCHAR,
        created_at TIMESTAMP NOT NULL
    );

    CREATE TABLE summary_failures (video_id VARCHAR NOT NULL, message VARCHAR NOT NULL, failed_at TIMESTAMP NOT NULL);

    CREATE TABLE translations (
        video_id VARCHAR NOT NULL,
        lang VARCHAR NOT NULL,
        sentence_id VARCHAR NOT NULL,
        start_s DOUBLE NOT NULL,
        end_s DOUBLE NOT NULL,
        source VARCHAR NOT NULL,
        text VARCHAR NOT NULL,
        saved_at TIMESTAMP NOT NULL
    );

    CREATE TABLE glossary (
        video_id VARCHAR NOT NULL,
        lang VARCHAR NOT NULL,
        term VARCHAR NOT NULL,
        rendering VARCHAR NOT NULL
    );

    CREATE TABLE corrections (video_id VARCHAR NOT NULL, heard VARCHAR NOT NULL, meant VARCHAR NOT NULL);

    CREATE TABLE subscriptions (
        subscription_id VARCHAR PRIMARY KEY,
        kind VARCHAR NOT NULL,
        title VARCHAR,
        min_duration_s INTEGER NOT NULL,
        shorts BOOLEAN NOT NULL,
        streams BOOLEAN NOT NULL,
        title_filter VARCHAR,
        since TIMESTAMP NOT NULL,
        polled_at TIMESTAMP,
        has_gap BOOLEAN NOT NULL DEFAULT false,
        error VARCHAR
    );

    CREATE TABLE sightings (
        subscription_id VARCHAR NOT NULL,
        video_id VARCHAR NOT NULL,
        skipped_because VARCHAR,
        -- Rules given for one poll alone, which the video is still judged by once its metadata is in.
        since TIMESTAMP,
        min_duration_s INTEGER,
        seen_at TIMESTAMP NOT NULL
    );
    """,
    """
    -- A bare false is an expression, which DuckDB fills in by an UPDATE that no later ALTER may follow.
    ALTER TABLE videos ADD COLUMN source VARCHAR DEFAULT 'youtube';
    -- A new transcript is wanted in place of the stored one.
    ALTER TABLE videos ADD COLUMN replacing BOOLEAN DEFAULT 'false';
    -- Stands for the cookies and the proxy with which the last try failed.
    ALTER TABLE videos ADD COLUMN access VARCHAR;
    ALTER TABLE subscriptions ADD COLUMN source VARCHAR DEFAULT 'youtube';
    -- A playlist's first complete listing is recorded, so whatever comes later is an addition.
    ALTER TABLE subscriptions ADD COLUMN has_baseline BOOLEAN DEFAULT 'false';

    ALTER TABLE videos ADD COLUMN watched BOOLEAN DEFAULT 'false';
    ALTER TABLE videos ADD COLUMN later BOOLEAN DEFAULT 'false';
    -- Where playing stopped, and when.
    ALTER TABLE videos ADD COLUMN position_s DOUBLE;
    ALTER TABLE videos ADD COLUMN played_at TIMESTAMP;
    CREATE TABLE passages (
        passage_id VARCHAR NOT NULL,
        video_id VARCHAR NOT NULL,
        start_s DOUBLE NOT NULL,
        end_s DOUBLE NOT NULL,
        text VARCHAR NOT NULL,
        note VARCHAR NOT NULL,
        kept_at TIMESTAMP NOT NULL
    );

    -- What a digest chose to say of a video. Its day is the video's digest_day.
    CREATE TABLE digest_entries (
        video_id VARCHAR NOT NULL,
        position INTEGER NOT NULL,
        theme VARCHAR,
        about VARCHAR,
        moments VARCHAR NOT NULL,
        quotes VARCHAR NOT NULL,
        pick INTEGER,
        reason VARCHAR,
        related_id VARCHAR,
        related_s DOUBLE
    );
    -- The address is a hash, since it holds a password.
    CREATE TABLE deliveries (
        day DATE NOT NULL,
        address VARCHAR NOT NULL,
        attempts INTEGER NOT NULL,
        tried_at TIMESTAMP NOT NULL,
        is_sent BOOLEAN NOT NULL,
        error VARCHAR
    );

    ALTER TABLE videos ADD COLUMN channel_handle VARCHAR;
    ALTER TABLE videos ADD COLUMN subtitle_langs VARCHAR;

    -- Who says each cue or sentence, in their order. NULL where the source names nobody.
    ALTER TABLE cue_pages ADD COLUMN speakers VARCHAR[];
    ALTER TABLE chunks ADD COLUMN speakers VARCHAR[];
    -- For a local file: the subtitle file in its folder that is used, its content when read, and its given encoding.
    ALTER TABLE videos ADD COLUMN subtitle_name VARCHAR;
    ALTER TABLE videos ADD COLUMN subtitle_fingerprint VARCHAR;
    ALTER TABLE videos ADD COLUMN encoding VARCHAR;

    UPDATE subscriptions SET has_baseline = polled_at IS NOT NULL AND NOT has_gap
        AND (error IS NULL OR subscription_id IN (SELECT subscription_id FROM sightings));
    UPDATE videos SET source = 'files' WHERE starts_with(url, 'file:');
    UPDATE videos SET replacing = true WHERE stage = 'embedded' AND retry_at IS NOT NULL;
    UPDATE videos SET retry_at = added_at WHERE failure_kind = 'needs_access' AND origin != 'history';
    UPDATE videos SET watched = true WHERE origin = 'history';
    """,
]
FORMAT_VERSION = len(MIGRATIONS)
