-- A study file as wuglab 0.1.0 wrote it, dumped as SQL.
-- token of olga: 4d2f305dfa0cf8e3fc065b5ad8b00f7ac70befc1a1f02e1a510e49f26cbe9771
-- token of anna: fbd319020f61e88abc2632aeef62364ff258607f1a1aaf6bb6ef0f091dc02ef2
-- token of ben: 46d1e3dee09c76e118452a96fe1f0cbde54319e5641bdfc1855f3efed5a9cf4d
PRAGMA application_id = 1465206604;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE allowed (
        word INTEGER NOT NULL REFERENCES words,
        pair INTEGER NOT NULL,
        PRIMARY KEY (word, pair)) WITHOUT ROWID;
CREATE TABLE assessments (
        word INTEGER PRIMARY KEY REFERENCES words,
        edition INTEGER NOT NULL,
        judged INTEGER NOT NULL,
        progress TEXT NOT NULL,
        senses TEXT NOT NULL);
INSERT INTO "assessments" VALUES(1,3,4,'{"uses_judged":5,"senses":3,"expected_ari":0.298,"change_low":0.286,"change_high":1.0,"stop":false,"remaining":9}','[1,0,2,0,-1,0]');
INSERT INTO "assessments" VALUES(2,1,0,'{"uses_judged":0,"senses":0,"expected_ari":null,"change_low":null,"change_high":null,"stop":false,"remaining":3}','[-1,-1]');
CREATE TABLE assignments (
        id INTEGER PRIMARY KEY,
        word INTEGER NOT NULL REFERENCES words,
        pair INTEGER NOT NULL,
        person INTEGER NOT NULL REFERENCES people,
        first INTEGER NOT NULL REFERENCES uses,
        second INTEGER NOT NULL REFERENCES uses,
        state TEXT NOT NULL CHECK (state IN ('open', 'done', 'expired')),
        turn INTEGER NOT NULL,
        expires REAL NOT NULL,
        UNIQUE (person, pair));
INSERT INTO "assignments" VALUES(1,1,4294967299,3,1,3,'done',7,1.79888852443277239803e+09);
INSERT INTO "assignments" VALUES(2,1,8589934598,3,2,6,'done',4,1.79888852443080234522e+09);
INSERT INTO "assignments" VALUES(3,1,8589934597,3,5,2,'open',8,1.79888852443350434305e+09);
INSERT INTO "assignments" VALUES(4,1,4294967300,4,1,4,'done',10,1.79888852443867540355e+09);
CREATE TABLE judgments (
        id INTEGER PRIMARY KEY,
        word INTEGER NOT NULL REFERENCES words,
        pair INTEGER NOT NULL,
        person INTEGER NOT NULL REFERENCES people,
        first INTEGER NOT NULL REFERENCES uses,
        second INTEGER NOT NULL REFERENCES uses,
        value REAL,
        round INTEGER,
        extra TEXT NOT NULL,
        assignment INTEGER REFERENCES assignments,
        supersedes INTEGER UNIQUE REFERENCES judgments,
        withdrawn INTEGER NOT NULL DEFAULT 0);
INSERT INTO "judgments" VALUES(1,1,4294967298,1,1,2,1.0,1,'{}',NULL,NULL,0);
INSERT INTO "judgments" VALUES(2,1,4294967299,3,1,3,4.0,NULL,'{"comment":"","timestamp":"2027-01-02T11:00:24+00:00"}',1,NULL,0);
INSERT INTO "judgments" VALUES(3,1,8589934598,3,2,6,4.0,NULL,'{"comment":"","timestamp":"2027-01-02T11:00:24+00:00"}',2,NULL,0);
INSERT INTO "judgments" VALUES(4,1,8589934597,3,5,2,1.0,NULL,'{"comment":"","timestamp":"2027-01-02T11:00:24+00:00"}',3,NULL,0);
INSERT INTO "judgments" VALUES(5,1,4294967299,3,1,3,3.0,NULL,'{"comment":"second thoughts","timestamp":"2027-01-02T11:00:24+00:00"}',1,2,0);
INSERT INTO "judgments" VALUES(6,1,8589934597,3,5,2,1.0,NULL,'{"comment":"","timestamp":"2027-01-02T11:00:24+00:00"}',3,4,1);
INSERT INTO "judgments" VALUES(7,1,4294967300,4,1,4,1.0,NULL,'{"comment":"","timestamp":"2027-01-02T11:00:24+00:00"}',4,NULL,0);
CREATE TABLE machine_scores (
        word INTEGER NOT NULL REFERENCES words,
        first INTEGER NOT NULL REFERENCES uses,
        second INTEGER NOT NULL REFERENCES uses,
        score REAL NOT NULL);
INSERT INTO "machine_scores" VALUES(1,1,3,0.9);
CREATE TABLE people (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        organiser INTEGER NOT NULL DEFAULT 0,
        token_hash TEXT UNIQUE,
        revoked INTEGER NOT NULL DEFAULT 0,
        seen REAL NOT NULL DEFAULT 0,
        word INTEGER REFERENCES words,
        stint INTEGER NOT NULL DEFAULT 0,
        UNIQUE (name, organiser));
INSERT INTO "people" VALUES(1,'ida',0,NULL,0,0.0,NULL,0);
INSERT INTO "people" VALUES(2,'olga',1,'cf36ab9ab50af7a3f4f10da6d20dc442b8f2fb97901267cbf1686d622c759495',0,0.0,NULL,0);
INSERT INTO "people" VALUES(3,'anna',0,'360380696e9f57c76f72c3155a627797ded0cde95d9182b99538c69c441b6c54',0,1.79888762441738319394e+09,1,3);
INSERT INTO "people" VALUES(4,'ben',0,NULL,1,1.79888762443470454216e+09,1,1);
CREATE TABLE queue (
        id INTEGER PRIMARY KEY,
        word INTEGER NOT NULL REFERENCES words,
        pair INTEGER NOT NULL);
INSERT INTO "queue" VALUES(5,1,8589934595);
INSERT INTO "queue" VALUES(6,1,4294967301);
INSERT INTO "queue" VALUES(7,1,4294967302);
INSERT INTO "queue" VALUES(8,1,8589934596);
INSERT INTO "queue" VALUES(9,1,17179869190);
INSERT INTO "queue" VALUES(10,1,12884901893);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('identity','"d6d5d305"');
INSERT INTO "settings" VALUES('scale','{"low":1,"high":4,"threshold":2.5,"undecided":0}');
INSERT INTO "settings" VALUES('settings','{"goal":"senses","target_ari":0.95,"change_width":null,"budget":null,"sampler":"adaptive","clusterer":"bayes","stopping":"confidence","seed":0,"title":"Banks","total":50,"overlap":0.05,"expiry_minutes":15,"guidelines":"# Rules\n- Read twice."}');
INSERT INTO "settings" VALUES('address','"http://127.0.0.1:8123"');
CREATE TABLE uses (
        id INTEGER PRIMARY KEY,
        word INTEGER NOT NULL REFERENCES words,
        identifier TEXT NOT NULL,
        grouping TEXT NOT NULL,
        context TEXT NOT NULL,
        target_start INTEGER, target_end INTEGER,
        sentence_start INTEGER, sentence_end INTEGER,
        extra TEXT NOT NULL,
        UNIQUE (word, identifier));
INSERT INTO "uses" VALUES(1,1,'bank-id0','early-period','Before. The bank number 0 in sense 0. After.',12,16,8,37,'{"lemma":"bank"}');
INSERT INTO "uses" VALUES(2,1,'bank-id1','early-period','Before. The bank number 1 in sense 1. After.',12,16,8,37,'{"lemma":"bank"}');
INSERT INTO "uses" VALUES(3,1,'bank-id2','early-period','Before. The bank number 2 in sense 0. After.',12,16,8,37,'{"lemma":"bank"}');
INSERT INTO "uses" VALUES(4,1,'bank-id3','late-period','Before. The bank number 3 in sense 1. After.',12,16,8,37,'{"lemma":"bank"}');
INSERT INTO "uses" VALUES(5,1,'bank-id4','late-period','Before. The bank number 4 in sense 0. After.',12,16,8,37,'{"lemma":"bank"}');
INSERT INTO "uses" VALUES(6,1,'bank-id5','late-period','Before. The bank number 5 in sense 1. After.',12,16,8,37,'{"lemma":"bank"}');
INSERT INTO "uses" VALUES(7,2,'cell-id0','early-period','Before. The cell number 0 in sense 0. After.',12,16,8,37,'{"lemma":"cell"}');
INSERT INTO "uses" VALUES(8,2,'cell-id1','late-period','Before. The cell number 1 in sense 1. After.',12,16,8,37,'{"lemma":"cell"}');
CREATE TABLE words (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        gold TEXT NOT NULL DEFAULT '{}',
        limited INTEGER NOT NULL DEFAULT 0,
        judged INTEGER NOT NULL DEFAULT 0,
        edition INTEGER NOT NULL DEFAULT 0,
        rule_met INTEGER NOT NULL DEFAULT 0,
        closed INTEGER NOT NULL DEFAULT 0,
        at_least INTEGER NOT NULL DEFAULT 0,
        exhausted_for TEXT NOT NULL DEFAULT '[]',
        memory TEXT NOT NULL DEFAULT '{}',
        problem TEXT NOT NULL DEFAULT '');
INSERT INTO "words" VALUES(1,'bank','{}',0,4,3,0,0,0,'[]','{}','');
INSERT INTO "words" VALUES(2,'cell','{}',0,0,1,0,1,0,'[]','{}','');
CREATE INDEX machine_scores_by_word ON machine_scores (word);
CREATE INDEX queue_by_word ON queue (word);
CREATE INDEX assignments_by_state ON assignments (state, person, turn);
CREATE INDEX open_assignments ON assignments (state, word) WHERE state = 'open';
CREATE INDEX assignments_by_turn ON assignments (turn);
CREATE INDEX judgments_by_word ON judgments (word);
CREATE INDEX judgments_by_pair ON judgments (pair, person);
CREATE VIEW current_judgments AS SELECT * FROM judgments AS earlier
        WHERE NOT withdrawn AND NOT EXISTS (SELECT 1 FROM judgments WHERE supersedes = earlier.id);
CREATE TRIGGER count_judgments AFTER INSERT ON judgments BEGIN
        UPDATE words SET
            judged = judged + (NOT new.withdrawn)
                - (SELECT count(*) FROM judgments WHERE id = new.supersedes AND NOT withdrawn),
            edition = edition + (new.supersedes IS NOT NULL),
            exhausted_for = '[]'
        WHERE id = new.word; END;
CREATE TRIGGER never_update_judgments BEFORE UPDATE ON judgments
        BEGIN SELECT RAISE(ABORT, 'judgments are only appended'); END;
CREATE TRIGGER never_delete_judgments BEFORE DELETE ON judgments
        BEGIN SELECT RAISE(ABORT, 'judgments are only appended'); END;
COMMIT;
