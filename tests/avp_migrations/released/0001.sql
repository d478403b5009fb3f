BEGIN TRANSACTION;
CREATE TABLE avp_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT avp_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "avp_version" VALUES('0001');
CREATE TABLE batches (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	name TEXT NOT NULL,
	recipe TEXT,
	sweep_keys JSON NOT NULL
);
INSERT INTO "batches" VALUES(1,'made up',NULL,'[]');
CREATE TABLE clips (
	corpus_id INTEGER NOT NULL,
	clip INTEGER NOT NULL,
	name TEXT NOT NULL,
	label TEXT,
	subject TEXT,
	media TEXT,
	start_time DOUBLE,
	end_time DOUBLE,
	CONSTRAINT pk_clips PRIMARY KEY (corpus_id, clip),
	CONSTRAINT fk_clips_corpus_id FOREIGN KEY(corpus_id) REFERENCES corpora (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "clips" VALUES(1,0,'clip0','laughter','s0',NULL,NULL,NULL);
INSERT INTO "clips" VALUES(1,1,'clip1','speech','s0',NULL,NULL,NULL);
INSERT INTO "clips" VALUES(1,2,'clip2','laughter','s1',NULL,NULL,NULL);
INSERT INTO "clips" VALUES(1,3,'clip3','speech','s1',NULL,NULL,NULL);
CREATE TABLE corpora (
	id INTEGER NOT NULL,
	hash TEXT NOT NULL,
	CONSTRAINT pk_corpora PRIMARY KEY (id),
	CONSTRAINT uq_corpora_hash UNIQUE (hash)
);
INSERT INTO "corpora" VALUES(1,'7e558ef7c34a9693079c51971c5a61d2e501dab6d79c1990245f4392b126c2c9');
CREATE TABLE frames (
	trial_id INTEGER NOT NULL,
	clip INTEGER NOT NULL,
	times JSON NOT NULL,
	scores JSON NOT NULL,
	CONSTRAINT pk_frames PRIMARY KEY (trial_id, clip),
	CONSTRAINT fk_frames_trial_id FOREIGN KEY(trial_id) REFERENCES trials (id) ON DELETE CASCADE
);
INSERT INTO "frames" VALUES(1,0,'[0.0,0.5]','[[0.38319,0.61681],[0.61681,0.38319]]');
INSERT INTO "frames" VALUES(1,3,'[0.0,0.5]','[[0.5176,0.4824],[0.4824,0.5176]]');
CREATE TABLE metrics (
	run_id INTEGER NOT NULL,
	repeat INTEGER NOT NULL,
	name TEXT NOT NULL,
	value DOUBLE NOT NULL,
	CONSTRAINT pk_metrics PRIMARY KEY (run_id, repeat, name),
	CONSTRAINT fk_metrics_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "metrics" VALUES(1,0,'accuracy',0.5);
INSERT INTO "metrics" VALUES(1,0,'control.accuracy',0.5);
INSERT INTO "metrics" VALUES(1,0,'control.uar',0.5);
INSERT INTO "metrics" VALUES(1,0,'f1',0.5);
INSERT INTO "metrics" VALUES(1,0,'f1.laughter',0.5);
INSERT INTO "metrics" VALUES(1,0,'f1.speech',0.5);
INSERT INTO "metrics" VALUES(1,0,'recall.laughter',0.5);
INSERT INTO "metrics" VALUES(1,0,'recall.speech',0.5);
INSERT INTO "metrics" VALUES(1,0,'uar',0.5);
CREATE TABLE predictions (
	trial_id INTEGER NOT NULL,
	clip INTEGER NOT NULL,
	predicted TEXT NOT NULL,
	confidence DOUBLE NOT NULL,
	scores JSON NOT NULL,
	parts JSON NOT NULL,
	CONSTRAINT pk_predictions PRIMARY KEY (trial_id, clip),
	CONSTRAINT fk_predictions_trial_id FOREIGN KEY(trial_id) REFERENCES trials (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "predictions" VALUES(1,0,'speech',6.16810913827820495036e-01,'[0.3831890861721795,0.6168109138278205]','{"control":0}');
INSERT INTO "predictions" VALUES(1,1,'speech',9.01011389308808197107e-01,'[0.0989886106911918,0.9010113893088082]','{"control":0}');
INSERT INTO "predictions" VALUES(1,2,'laughter',7.27768026857545380359e-01,'[0.7277680268575454,0.2722319731424545]','{"control":0}');
INSERT INTO "predictions" VALUES(1,3,'laughter',5.176026970927437576e-01,'[0.5176026970927438,0.4823973029072563]','{"control":0}');
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	batch_id INTEGER NOT NULL,
	corpus_id INTEGER NOT NULL,
	name TEXT NOT NULL,
	"key" TEXT NOT NULL,
	status TEXT NOT NULL,
	message TEXT,
	started_at DATETIME NOT NULL,
	ended_at DATETIME,
	heartbeat_at DATETIME,
	process TEXT,
	data_hash TEXT NOT NULL,
	folds_hash TEXT NOT NULL,
	synthetic BOOLEAN NOT NULL,
	subject_independent BOOLEAN NOT NULL,
	transductive BOOLEAN NOT NULL,
	planned_trials INTEGER NOT NULL,
	items INTEGER NOT NULL,
	repeats INTEGER NOT NULL,
	classes JSON NOT NULL,
	notes JSON NOT NULL,
	flat_settings JSON NOT NULL,
	means JSON NOT NULL,
	spreads JSON NOT NULL,
	config JSON NOT NULL,
	versions JSON NOT NULL,
	components JSON NOT NULL,
	skipped JSON NOT NULL,
	CONSTRAINT fk_runs_batch_id FOREIGN KEY(batch_id) REFERENCES batches (id),
	CONSTRAINT fk_runs_corpus_id FOREIGN KEY(corpus_id) REFERENCES corpora (id)
);
INSERT INTO "runs" VALUES(1,1,1,'made up','made up','finished',NULL,'2027-01-02 16:41:46.982694','2027-01-02 16:41:46.991871','2027-01-02 16:41:46.982682',NULL,'data','folds',1,1,0,2,4,1,'["laughter", "speech"]','[]','{"data": "corpus", "protocol": "kfold", "normalize": "train", "fusion": "feature"}','{"uar": 0.5, "accuracy": 0.5, "f1": 0.5, "f1.laughter": 0.5, "f1.speech": 0.5, "recall.laughter": 0.5, "recall.speech": 0.5, "control.uar": 0.5, "control.accuracy": 0.5}','{}','{"name": "made up"}','{"avp": "0.1.0"}','{"fusion.feature": "avp-platform 0.1.0"}','{}');
CREATE TABLE settings (
	run_id INTEGER NOT NULL,
	"key" TEXT NOT NULL,
	value TEXT,
	number DOUBLE,
	CONSTRAINT pk_settings PRIMARY KEY (run_id, "key"),
	CONSTRAINT fk_settings_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "settings" VALUES(1,'data','corpus',NULL);
INSERT INTO "settings" VALUES(1,'fusion','feature',NULL);
INSERT INTO "settings" VALUES(1,'normalize','train',NULL);
INSERT INTO "settings" VALUES(1,'protocol','kfold',NULL);
CREATE TABLE traces (
	trial_id INTEGER NOT NULL,
	point INTEGER NOT NULL,
	name TEXT NOT NULL,
	step DOUBLE NOT NULL,
	"key" TEXT NOT NULL,
	value DOUBLE NOT NULL,
	CONSTRAINT pk_traces PRIMARY KEY (trial_id, point),
	CONSTRAINT fk_traces_trial_id FOREIGN KEY(trial_id) REFERENCES trials (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "traces" VALUES(1,0,'weight_curve',0.0,'uar',0.5);
INSERT INTO "traces" VALUES(1,1,'weight_curve',0.5,'uar',0.625);
INSERT INTO "traces" VALUES(1,2,'weight_curve',1.0,'uar',0.75);
INSERT INTO "traces" VALUES(1,3,'adopted',1.0,'laughter',2.0);
INSERT INTO "traces" VALUES(1,4,'adopted',1.0,'speech',2.0);
CREATE TABLE trials (
	id INTEGER NOT NULL,
	run_id INTEGER NOT NULL,
	repeat INTEGER NOT NULL,
	fold TEXT NOT NULL,
	seed BIGINT NOT NULL,
	seconds DOUBLE NOT NULL,
	CONSTRAINT pk_trials PRIMARY KEY (id),
	CONSTRAINT uq_trials_run_id UNIQUE (run_id, repeat, fold),
	CONSTRAINT fk_trials_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "trials" VALUES(1,1,0,'1',1,0.25);
CREATE INDEX ix_runs_key ON runs ("key");
CREATE VIEW run_results AS
        SELECT r.id AS run_id, r.name, r.batch_id,
            (SELECT value FROM settings WHERE run_id = r.id AND key = 'data') AS data, (SELECT value FROM settings WHERE run_id = r.id AND key = 'test_data') AS test_data, (SELECT value FROM settings WHERE run_id = r.id AND key = 'fusion') AS fusion, (SELECT value FROM settings WHERE run_id = r.id AND key = 'views') AS views,
            (SELECT value FROM settings WHERE run_id = r.id AND key = 'protocol') AS protocol, (SELECT value FROM settings WHERE run_id = r.id AND key = 'normalize') AS normalize, (SELECT number FROM settings WHERE run_id = r.id AND key = 'label_budget') AS label_budget,
            (SELECT avg(value) FROM metrics WHERE run_id = r.id AND name = 'uar') AS uar, (SELECT avg(value) FROM metrics WHERE run_id = r.id AND name = 'accuracy') AS accuracy, (SELECT avg(value) FROM metrics WHERE run_id = r.id AND name = 'f1') AS f1, (SELECT avg(value) FROM metrics WHERE run_id = r.id AND name = 'control.uar') AS control_uar,
            r.items, r.repeats, r.data_hash, r.folds_hash,
            r.synthetic, r.subject_independent, r.transductive
        FROM runs r WHERE r.status = 'finished';
CREATE VIEW run_metrics AS
        SELECT run_id, name AS metric, avg(value) AS mean, min(value) AS lowest,
            max(value) AS highest, count(*) AS repeats
        FROM metrics GROUP BY run_id, name;
CREATE VIEW clip_results AS
        SELECT t.run_id, t.repeat, t.fold, c.name AS clip, c.subject, c.label, p.predicted,
            p.confidence, CASE WHEN p.predicted = c.label THEN 1 ELSE 0 END AS correct
        FROM trials t JOIN runs r ON r.id = t.run_id JOIN predictions p ON p.trial_id = t.id
        JOIN clips c ON c.corpus_id = r.corpus_id AND c.clip = p.clip;
CREATE VIEW subject_results AS
        SELECT run_id, subject, count(DISTINCT clip) AS clips,
            avg(CAST(correct AS double precision)) AS accuracy
        FROM clip_results GROUP BY run_id, subject;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('batches',1);
INSERT INTO "sqlite_sequence" VALUES('runs',1);
COMMIT;
