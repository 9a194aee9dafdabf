-- What lets a caller into the server. `digest` is the hash of its secret, which is kept nowhere.
CREATE TABLE token (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    created_ms BIGINT NOT NULL,
    expires_ms BIGINT
);

CREATE TABLE token_proxy (
    token TEXT NOT NULL,
    proxy TEXT NOT NULL,
    PRIMARY KEY (token, proxy)
);
