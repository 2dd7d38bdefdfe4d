-- A state file as schema 1 wrote it. Later releases must open it, so never edit it.
CREATE TABLE records (kind TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (kind, key))
    WITHOUT ROWID;
CREATE TABLE events (id INTEGER PRIMARY KEY, ts REAL NOT NULL, value BLOB NOT NULL);
PRAGMA user_version = 1;
INSERT INTO records VALUES ('agent', '1ef7a3fcdd3c2b02', CAST('{"id":"1ef7a3fcdd3c2b02","handle":"name:alice","name":"alice","kind":"claude-code","started_at":1798194133.7820175,"last_seen":1798194133.7822511,"root":"/checkout","repositories":["/checkout/.git"]}' AS BLOB));
INSERT INTO records VALUES ('agent', '45ab11d98a85af98', CAST('{"id":"45ab11d98a85af98","handle":"name:bob","name":"bob","kind":"claude-code","started_at":1798194133.7647676,"last_seen":1798194133.7650084,"root":"/checkout","repositories":["/checkout/.git"]}' AS BLOB));
INSERT INTO records VALUES ('break', '1ef7a3fcdd3c2b02//
/checkout//
price.py//
total//
def total(items)', CAST('{"agent_id":"1ef7a3fcdd3c2b02","agent_name":"alice","place":{"repository":"/checkout/.git","root":"/checkout","path":"price.py","key":"price.py"},"change":{"symbol":"total","kind":"signature","old_signature":"def total(items)","new_signature":"def total(items, tax)","new_name":"","callers":[],"line":1,"symbol_kind":"function","old_parameters":[[["items","either",false,null]]],"new_parameters":[[["items","either",false,null],["tax","either",false,null]]],"same_result":true,"hidden":false},"at":1798194133.921424,"baseline":"ef8c9e5231c063849c3784ec7ff959f8","digest":"5d320c661f8b851b5c97bafb800a5ebf","alerting":true,"reverses":false,"serial":1}' AS BLOB));
INSERT INTO records VALUES ('checkout', '/checkout', CAST('{"root":"/checkout"}' AS BLOB));
INSERT INTO records VALUES ('claim', '1ef7a3fcdd3c2b02//
/checkout//
billing/**//
deliberate', CAST('{"agent_id":"1ef7a3fcdd3c2b02","place":{"repository":"/checkout/.git","root":"/checkout","path":"billing/**","key":"billing/**"},"claimed_at":1798194133.9533212,"shape":"glob","scope":"repository","expires_at":1798197733.9533212}' AS BLOB));
INSERT INTO records VALUES ('claim', '1ef7a3fcdd3c2b02//
/checkout//
notes.md//
deliberate', CAST('{"agent_id":"1ef7a3fcdd3c2b02","place":{"repository":"/checkout/.git","root":"/checkout","path":"notes.md","key":"notes.md"},"claimed_at":1798194133.9533212}' AS BLOB));
INSERT INTO records VALUES ('edit', '000000000001', CAST('{"number":1,"agent_id":"1ef7a3fcdd3c2b02","place":{"repository":"/checkout/.git","root":"/checkout","path":"price.py","key":"price.py"},"at":1798194133.921424,"before":"ef8c9e5231c063849c3784ec7ff959f8","after":"5d320c661f8b851b5c97bafb800a5ebf"}' AS BLOB));
INSERT INTO records VALUES ('edit', '000000000002', CAST('{"number":2,"agent_id":"45ab11d98a85af98","place":{"repository":"/checkout/.git","root":"/checkout","path":"notes.md","key":"notes.md"},"at":1798194134.0366063,"before":"","after":"2d711642b726b04401627ca9fbac32f5"}' AS BLOB));
INSERT INTO records VALUES ('evidence', '1ef7a3fcdd3c2b02//
/checkout//
price.py', CAST('{"agent_id":"1ef7a3fcdd3c2b02","place":{"repository":"/checkout/.git","root":"/checkout","path":"price.py","key":"price.py"},"at":1798194133.878926,"digest":"5d320c661f8b851b5c97bafb800a5ebf","dependents":["cart.py"],"tools":["get_blast_radius"],"conclusive":true,"radius_known":true}' AS BLOB));
INSERT INTO records VALUES ('notice', '1ef7a3fcdd3c2b02//
overridden:/checkout/notes.md', CAST('{"agent_id":"1ef7a3fcdd3c2b02","topic":"overridden:/checkout/notes.md","at":1798194133.995156,"text":"lain: bob is changing notes.md although you hold it. Read it again before you edit."}' AS BLOB));
INSERT INTO records VALUES ('reading', '45ab11d98a85af98//
/checkout//
price.py', CAST('{"agent_id":"45ab11d98a85af98","place":{"repository":"/checkout/.git","root":"/checkout","path":"price.py","key":"price.py"},"at":1798194133.7651262}' AS BLOB));
INSERT INTO records VALUES ('search', '1ef7a3fcdd3c2b02//
/checkout/.git', CAST('{"agent_id":"1ef7a3fcdd3c2b02","repository":"/checkout/.git","at":1798194133.8421502}' AS BLOB));
INSERT INTO records VALUES ('session', '01b5ed77-e90a-4203-9a37-a976c65f8cc7', CAST('{"id":"01b5ed77-e90a-4203-9a37-a976c65f8cc7","agent_id":"45ab11d98a85af98"}' AS BLOB));
INSERT INTO records VALUES ('session', 'd258cf00-b986-4ad8-8cf7-af467a8eb5d2', CAST('{"id":"d258cf00-b986-4ad8-8cf7-af467a8eb5d2","agent_id":"1ef7a3fcdd3c2b02"}' AS BLOB));
INSERT INTO records VALUES ('told', '45ab11d98a85af98//
passed:claim:/checkout/notes.md:1ef7a3fcdd3c2b02:1798194133.9533212', CAST('{"agent_id":"45ab11d98a85af98","topic":"passed:claim:/checkout/notes.md:1ef7a3fcdd3c2b02:1798194133.9533212","at":1798194133.9950495,"text":""}' AS BLOB));
INSERT INTO events VALUES (1, 1798194133.7649188, CAST('{"id":1,"ts_unix":1798194133.7649188,"event":"joined","agent_id":"45ab11d98a85af98","name":"bob","path":"","workspace":"","repository":"","detail":""}' AS BLOB));
INSERT INTO events VALUES (2, 1798194133.7821412, CAST('{"id":2,"ts_unix":1798194133.7821412,"event":"joined","agent_id":"1ef7a3fcdd3c2b02","name":"alice","path":"","workspace":"","repository":"","detail":""}' AS BLOB));
INSERT INTO events VALUES (3, 1798194133.8789918, CAST('{"id":3,"ts_unix":1798194133.8789918,"event":"analyzed","agent_id":"1ef7a3fcdd3c2b02","name":"alice","path":"price.py","workspace":"/checkout","repository":"/checkout/.git","detail":"get_blast_radius"}' AS BLOB));
INSERT INTO events VALUES (4, 1798194133.8988407, CAST('{"id":4,"ts_unix":1798194133.8988407,"event":"claimed","agent_id":"1ef7a3fcdd3c2b02","name":"alice","path":"price.py","workspace":"/checkout","repository":"/checkout/.git","detail":""}' AS BLOB));
INSERT INTO events VALUES (5, 1798194133.9215329, CAST('{"id":5,"ts_unix":1798194133.9215329,"event":"edited","agent_id":"1ef7a3fcdd3c2b02","name":"alice","path":"price.py","workspace":"/checkout","repository":"/checkout/.git","detail":""}' AS BLOB));
INSERT INTO events VALUES (6, 1798194133.921728, CAST('{"id":6,"ts_unix":1798194133.921728,"event":"released","agent_id":"1ef7a3fcdd3c2b02","name":"alice","path":"price.py","workspace":"/checkout","repository":"/checkout/.git","detail":""}' AS BLOB));
INSERT INTO events VALUES (7, 1798194133.9534786, CAST('{"id":7,"ts_unix":1798194133.9534786,"event":"claimed","agent_id":"1ef7a3fcdd3c2b02","name":"alice","path":"billing/**","workspace":"/checkout","repository":"/checkout/.git","detail":""}' AS BLOB));
INSERT INTO events VALUES (8, 1798194133.9535673, CAST('{"id":8,"ts_unix":1798194133.9535673,"event":"claimed","agent_id":"1ef7a3fcdd3c2b02","name":"alice","path":"notes.md","workspace":"/checkout","repository":"/checkout/.git","detail":""}' AS BLOB));
INSERT INTO events VALUES (9, 1798194133.9740844, CAST('{"id":9,"ts_unix":1798194133.9740844,"event":"conflict","agent_id":"45ab11d98a85af98","name":"bob","path":"notes.md","workspace":"/checkout","repository":"/checkout/.git","detail":"held by alice"}' AS BLOB));
INSERT INTO events VALUES (10, 1798194133.9947977, CAST('{"id":10,"ts_unix":1798194133.9947977,"event":"conflict","agent_id":"45ab11d98a85af98","name":"bob","path":"notes.md","workspace":"/checkout","repository":"/checkout/.git","detail":"held by alice"}' AS BLOB));
INSERT INTO events VALUES (11, 1798194133.9951072, CAST('{"id":11,"ts_unix":1798194133.9951072,"event":"overrode","agent_id":"45ab11d98a85af98","name":"bob","path":"notes.md","workspace":"/checkout","repository":"/checkout/.git","detail":"the claim of alice"}' AS BLOB));
INSERT INTO events VALUES (12, 1798194134.0367503, CAST('{"id":12,"ts_unix":1798194134.0367503,"event":"edited","agent_id":"45ab11d98a85af98","name":"bob","path":"notes.md","workspace":"/checkout","repository":"/checkout/.git","detail":""}' AS BLOB));
