-- Written by marginkit 0.1.0 for four sample students. COURSE stands for the assignment's folder.
BEGIN TRANSACTION;
CREATE TABLE decisions (
    student TEXT, subject TEXT, value TEXT NOT NULL, reason TEXT NOT NULL, basis TEXT NOT NULL,
    PRIMARY KEY (student, subject)
);
INSERT INTO "decisions" VALUES('Bo-Sample_12','1.1','70','A typo','["122f8f69226bf311ed341ca743395816de8ac992a2bbdf110df4dbb5122027a8", 50.0]');
INSERT INTO "decisions" VALUES('Cy-Sample_13','due','2027-03-28T23:59:00+01:00','Ill','');
CREATE TABLE log (time TEXT, who TEXT, student TEXT, item TEXT, old TEXT, new TEXT, reason TEXT);
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','staff','Ada-Sample_11','total','','81','first graded');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','staff','Bo-Sample_12','total','','50','first graded');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','staff','Cy-Sample_13','total','','56','first graded');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','staff','Di-Sample_14','total','','60','first graded');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','kim','Ada-Sample_11','W1','','4','marked in W1.csv');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','kim','Ada-Sample_11','total','81','84.6','marked in W1.csv');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','kim','Bo-Sample_12','W1','','1','marked in W1.csv');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','kim','Bo-Sample_12','total','50','51','marked in W1.csv');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','kim','Cy-Sample_13','W1','','1','marked in W1.csv');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','kim','Cy-Sample_13','total','56','56.8','marked in W1.csv');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','staff','Bo-Sample_12','override of 1.1','','70','A typo');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','staff','Bo-Sample_12','1.1','50','70','A typo');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','staff','Bo-Sample_12','total','51','71','A typo');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','staff','Cy-Sample_13','due','','2027-03-28T23:59:00+01:00','Ill');
INSERT INTO "log" VALUES('2027-01-04T15:42:24+00:00','staff','Cy-Sample_13','total','56.8','63.9','Ill');
CREATE TABLE marks (
    student TEXT, question TEXT, mark TEXT NOT NULL, PRIMARY KEY (student, question)
);
INSERT INTO "marks" VALUES('Bo-Sample_12','W1','{"earned":["a"],"adjust":0.0,"comment":"Fine","version":"VPKVCC"}');
INSERT INTO "marks" VALUES('Ada-Sample_11','W1','{"earned":["a","b"],"adjust":0.0,"comment":"Fine","version":"NVRRVK"}');
INSERT INTO "marks" VALUES('Cy-Sample_13','W1','{"earned":["a"],"adjust":0.0,"comment":"Fine","version":"QTCPVM"}');
CREATE TABLE scores (student TEXT PRIMARY KEY, scores TEXT NOT NULL);
INSERT INTO "scores" VALUES('Di-Sample_14','{"1.1": "60", "W1": "", "total": "60"}');
INSERT INTO "scores" VALUES('Ada-Sample_11','{"1.1": "90", "W1": "4", "total": "84.6"}');
INSERT INTO "scores" VALUES('Bo-Sample_12','{"1.1": "70", "W1": "1", "total": "71"}');
INSERT INTO "scores" VALUES('Cy-Sample_13','{"1.1": "70", "W1": "1", "total": "63.9"}');
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('unfinished','false');
INSERT INTO "settings" VALUES('assignment','"COURSE"');
INSERT INTO "settings" VALUES('manifest','"{\"format\":1,\"title\":\"Homework 3\",\"code\":{\"provided\":[],\"preload\":[],\"warm_up\":\"\",\"forbidden\":[],\"allowed\":[]},\"limits\":{\"call_seconds\":2.0,\"task_seconds\":10.0,\"submission_seconds\":150.0,\"memory_mb\":512,\"disk_mb\":64},\"late\":{\"due\":\"2027-03-27T23:59:00\",\"timezone\":\"Europe/London\",\"grace_minutes\":15.0,\"percent_per_day\":10.0,\"max_days\":5},\"parts\":{},\"tasks\":{\"1.1\":{\"file\":\"stumps.py\",\"function\":\"stump_predict\",\"points\":96.0,\"mode\":\"graded\",\"may_call\":[]}},\"data\":{},\"questions\":{\"W1\":{\"prompt\":\"Why?\",\"points\":4.0,\"mode\":\"graded\",\"data\":null,\"max_words\":null,\"number\":null,\"tolerance\":0.0,\"choices\":{},\"correct\":null,\"rubric\":[{\"id\":\"a\",\"points\":1.0,\"text\":\"Says what.\"},{\"id\":\"b\",\"points\":3.0,\"text\":\"Says why.\"}]}}}"');
INSERT INTO "settings" VALUES('fingerprint','"first"');
INSERT INTO "settings" VALUES('roster','{"name": "sheet.csv", "header": ["Identifier", "Full name", "Grade", "Last modified (submission)"], "rows": {"2": ["Participant 11", "Ada Sample", "", "Sunday, 28 March 2027, 1:05 PM"], "3": ["Participant 12", "Bo Sample", "", "Saturday, 27 March 2027, 1:05 PM"], "4": ["Participant 13", "Cy Sample", "", "Monday, 29 March 2027, 1:05 PM"], "5": ["Participant 14", "Di Sample", "", "Saturday, 27 March 2027, 1:05 PM"]}, "separator": ","}');
INSERT INTO "settings" VALUES('system','"Moodle download"');
INSERT INTO "settings" VALUES('notices','[]');
INSERT INTO "settings" VALUES('absent','[]');
INSERT INTO "settings" VALUES('secret','"ea181e127ddfaebe03a3304cf23fd29c"');
CREATE TABLE students (
    student TEXT PRIMARY KEY, identity TEXT NOT NULL UNIQUE, origin TEXT NOT NULL,
    digest TEXT NOT NULL, fingerprint TEXT NOT NULL,
    code_key TEXT NOT NULL, answers_key TEXT NOT NULL, code TEXT NOT NULL, answers TEXT NOT NULL
);
INSERT INTO "students" VALUES('Ada-Sample_11','moodle:11','{"identity": "moodle:11", "name": "Ada Sample", "ids": [["participant", "11"]], "source": "Ada Sample_11_assignsubmission_file", "submitted_at": null, "marked_late": false, "return_as": "Ada Sample_11_assignsubmission_file_/feedback.html", "notes": [], "warnings": []}','b6bb3e7fdbe71f8b171e46d4911fe1a8467a7319e6859d81cdeadc38fa265b54','first','e320f36bb82deed733d97f066f4c9a0d8d2318a8998a330a26e59c7f41da8a6f','ea58096068f0071291a1a9d359f8663b70b81427b6b5a2bfa988fbc42f397402','{"status": "graded", "message": "", "tasks": [{"id": "1.1", "function": "stump_predict", "score": 90.0, "max_score": 96.0, "bonus": false, "status": "failed", "diagnosis": null, "hint": null, "message": "", "failure": null, "stood_in": [], "held_up_by": [], "checks": []}], "notes": [], "protections": []}','[{"id": "W1", "text": "Because of 11.", "status": "pending", "score": null, "max_score": 4.0, "bonus": false, "words": 3, "over_limit": false, "message": ""}]');
INSERT INTO "students" VALUES('Bo-Sample_12','moodle:12','{"identity": "moodle:12", "name": "Bo Sample", "ids": [["participant", "12"]], "source": "Bo Sample_12_assignsubmission_file", "submitted_at": null, "marked_late": false, "return_as": "Bo Sample_12_assignsubmission_file_/feedback.html", "notes": [], "warnings": []}','122f8f69226bf311ed341ca743395816de8ac992a2bbdf110df4dbb5122027a8','first','de26379e2b9a6272d282fc025e4cd6571af1eb8f47417666363c995373a3d003','ebbfef4efa47dd42d91a6450c9c42ada3b33d73838549347dc307ca1ea5e6ed7','{"status": "graded", "message": "", "tasks": [{"id": "1.1", "function": "stump_predict", "score": 50.0, "max_score": 96.0, "bonus": false, "status": "failed", "diagnosis": null, "hint": null, "message": "", "failure": null, "stood_in": [], "held_up_by": [], "checks": []}], "notes": [], "protections": []}','[{"id": "W1", "text": "Because of 12.", "status": "pending", "score": null, "max_score": 4.0, "bonus": false, "words": 3, "over_limit": false, "message": ""}]');
INSERT INTO "students" VALUES('Cy-Sample_13','moodle:13','{"identity": "moodle:13", "name": "Cy Sample", "ids": [["participant", "13"]], "source": "Cy Sample_13_assignsubmission_file", "submitted_at": null, "marked_late": false, "return_as": "Cy Sample_13_assignsubmission_file_/feedback.html", "notes": [], "warnings": []}','0832030e687ae5371ad4841816688a723494b81885623d3cd46eeb64d37a7e5d','first','0086d2c62e856c0dd1ca4858c495190a9a30f34596c623dab46af1653f9eb6d4','f7dd88c4e2a9d418893c9369d07150012671975e23b2e084d4142702034fc378','{"status": "graded", "message": "", "tasks": [{"id": "1.1", "function": "stump_predict", "score": 70.0, "max_score": 96.0, "bonus": false, "status": "failed", "diagnosis": null, "hint": null, "message": "", "failure": null, "stood_in": [], "held_up_by": [], "checks": []}], "notes": [], "protections": []}','[{"id": "W1", "text": "Because of 13.", "status": "pending", "score": null, "max_score": 4.0, "bonus": false, "words": 3, "over_limit": false, "message": ""}]');
INSERT INTO "students" VALUES('Di-Sample_14','moodle:14','{"identity": "moodle:14", "name": "Di Sample", "ids": [["participant", "14"]], "source": "Di Sample_14_assignsubmission_file", "submitted_at": null, "marked_late": false, "return_as": "Di Sample_14_assignsubmission_file_/feedback.html", "notes": [], "warnings": []}','face0ca79d66efd5cccdd0414f6a2a8bf940540e9e74582d8b807436737f37ed','first','b1a6e6b19d189c4c45eb2b21404991476cdfba364ec0cd3061a1a3d154cdc375','d7007a0f8a2a0b263743b5090428887a1ba8228c6fea67f9a2f96c428ba34345','{"status": "graded", "message": "", "tasks": [{"id": "1.1", "function": "stump_predict", "score": 60.0, "max_score": 96.0, "bonus": false, "status": "failed", "diagnosis": null, "hint": null, "message": "", "failure": null, "stood_in": [], "held_up_by": [], "checks": []}], "notes": [], "protections": []}','[{"id": "W1", "text": "Because of 14.", "status": "pending", "score": null, "max_score": 4.0, "bonus": false, "words": 3, "over_limit": false, "message": ""}]');
COMMIT;
PRAGMA user_version = 1;
