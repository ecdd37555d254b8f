-- A contest as version 1 stores it. Every release must open this, so never change it.
PRAGMA application_id = 0x6a756467;
PRAGMA user_version = 1;
BEGIN;
INSERT INTO contest VALUES (1, '{"id": "test", "name": "Old", "rules": {"scoring": "icpc", "penalty": 20},
  "clock": {"schedule": {"start": 1000000, "duration": 7200000, "freeze": 600000}, "thawed": 9000000, "finalized": null},
  "configured": {"start": null, "duration": 7200000, "freeze": 600000},
  "problems": [{"id": "sum", "label": "A", "name": "Sum"}], "languages": [{"id": "c", "name": "C", "extensions": ["c"]}],
  "registration": false, "submissions_per_minute": 10, "source_limit": 262144, "roster_hash": null}');
INSERT INTO accounts VALUES ('old', 'old', 'Old Hands', 'team', '', 0, 5, 0);
INSERT INTO sessions VALUES ('key', 'old', 2000000);
INSERT INTO submissions VALUES (1, 'old', 'sum', 'c', 1060000, 'contest', 1, 0, 0), (2, 'old', 'sum', 'c', 1779999, 'contest', 3, 0, 1);
INSERT INTO sources VALUES (1, 'a.c', CAST('int main(void) {}' AS BLOB)), (2, 'b.c', CAST('int main(void) {}' AS BLOB));
INSERT INTO rejudges VALUES (1, 'judge errors', 1800000, 'applied');
INSERT INTO judgings VALUES
  (1, 1, NULL, 'WA', 0, 100, '{}', 1060001, 1060002, 'local'),
  (2, 2, NULL, 'JE', 0, 0, '{}', 1780000, 1780001, 'local'),
  (3, 2, 1, 'AC', 100, 100, '{"small": 30, "large": 70}', 1800001, 1800002, 'local');
INSERT INTO reports VALUES (1, '{"message": "", "subtasks": [{"name": "small", "score": 0, "max_score": 30}], "tests": [
  {"name": "small/1", "verdict": "WA", "cpu_ms": 0.5, "memory_kib": 900, "exhibits": [{"kind": "message", "text": "expected 42"}]}]}');
INSERT INTO clarifications VALUES (1, 'old', NULL, NULL, 'sum', 'Why?', 1100000), (2, NULL, 'old', 1, 'sum', 'Because.', 1200000);
INSERT INTO log VALUES (1, 1000000, 'admin', 'thawed the board');
COMMIT;
