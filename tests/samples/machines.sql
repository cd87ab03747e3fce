CREATE TABLE t_object (Object_ID, ea_guid, Object_Type, NType, Name, ParentID, Note, Classifier, PDATA1);
INSERT INTO t_object VALUES
  (1, '{fan}', 'Class', 0, 'Fan', 0, NULL, NULL, NULL),
  (2, '{speed}', 'Enumeration', 0, 'Speed', 0, NULL, NULL, NULL),
  (3, '{start}', 'StateNode', 3, NULL, 1, NULL, NULL, NULL),
  (4, '{off}', 'State', 0, 'Off', 1, NULL, NULL, NULL),
  (5, '{on}', 'State', 0, 'On', 1, NULL, NULL, NULL),
  (6, '{s1}', 'StateNode', 3, NULL, 5, NULL, NULL, NULL),
  (7, '{lit}', 'State', 0, 'Lit', 5, NULL, NULL, NULL),
  (8, '{s2}', 'StateNode', 3, NULL, 5, NULL, NULL, NULL),
  (9, '{turning}', 'State', 0, 'Turning', 5, NULL, NULL, NULL),
  (10, '{press}', 'Trigger', 0, 'Press', 1, NULL, NULL, NULL),
  (11, '{late}', 'Trigger', 0, 'Late', 1, NULL, NULL, NULL);
CREATE TABLE t_connector (Connector_ID, ea_guid, Connector_Type, Start_Object_ID, End_Object_ID, Name, PDATA1, PDATA2, PDATA3);
INSERT INTO t_connector VALUES
  (1, '{t1}', 'StateFlow', 3, 4, NULL, NULL, NULL, NULL),
  (2, '{t2}', 'StateFlow', 4, 5, NULL, 'Press', 'count < 3', 'count++;'),
  (3, '{t3}', 'StateFlow', 5, 4, NULL, 'Late', NULL, NULL),
  (4, '{t4}', 'StateFlow', 6, 7, NULL, NULL, NULL, NULL),
  (5, '{t5}', 'StateFlow', 8, 9, NULL, NULL, NULL, NULL);
CREATE TABLE t_xref (Client, Name, Behavior, Description);
INSERT INTO t_xref VALUES
  ('{on}', 'Partitions', NULL, '@PAR;Name=Motor;Size=100;GUID={motor};@ENDPAR;@PAR;Name=Lamp;Size=100;GUID={lamp};@ENDPAR;'),
  ('{turning}', 'CustomProperties', NULL, '@PROP=@NAME=OwningRegion@ENDNAME;@TYPE=String@ENDTYPE;@VALU={motor}@ENDVALU;@ENDPROP;'),
  ('{press}', 'CustomProperties', NULL, '@PROP=@NAME=kind@ENDNAME;@TYPE=String@ENDTYPE;@VALU=Signal@ENDVALU;@ENDPROP;'),
  ('{late}', 'CustomProperties', NULL, '@PROP=@NAME=kind@ENDNAME;@TYPE=String@ENDTYPE;@VALU=Time@ENDVALU;@ENDPROP;'),
  ('{late}', 'MOFProps', 'event', 'RefGUID={none};RefName=5 s;'),
  ('{t2}', 'MOFProps', 'trigger', '{press}'),
  ('{t3}', 'MOFProps', 'trigger', '{late}');
CREATE TABLE t_operation (OperationID, ea_guid, Object_ID, Type, Name, Pos, Behaviour, Code);
INSERT INTO t_operation VALUES
  (2, '{o2}', 4, 'entry', 'level = SLOW;', 1, NULL, NULL),
  (1, '{o1}', 4, 'entry', 'count = 0;', 0, NULL, NULL),
  (3, '{o3}', 9, 'do', 'blow', 0, NULL, NULL),
  (4, '{o4}', 9, 'exit', 'count++;', 1, NULL, NULL);
CREATE TABLE t_attribute (Object_ID, Name, Type, "Default", UpperBound);
INSERT INTO t_attribute VALUES
  (1, 'count', 'int', '0', '1'),
  (1, 'level', 'Speed', NULL, '1'),
  (2, 'SLOW', NULL, '1', '1'),
  (2, 'FAST', NULL, NULL, '1');
CREATE TABLE t_objectconstraint (Object_ID, "Constraint", ConstraintType);
INSERT INTO t_objectconstraint VALUES
  (5, 'count < 9', 'Invariant');
CREATE TABLE t_diagram (Diagram_ID, ea_guid, Diagram_Type, Name, ParentID);
INSERT INTO t_diagram VALUES
  (1, '{chart}', 'Statechart', 'StateMachine', 1);
CREATE TABLE t_diagramobjects (Diagram_ID, Object_ID, RectLeft, RectTop, RectRight, RectBottom);
INSERT INTO t_diagramobjects VALUES
  (1, 3, 10, -10, 30, -30),
  (1, 4, 10, -100, 110, -160),
  (1, 5, 200, -10, 600, -230),
  (1, 6, 220, -60, 240, -80),
  (1, 7, 300, -50, 400, -110),
  (1, 8, 220, -160, 240, -180),
  (1, 9, 300, -150, 400, -210);
CREATE TABLE t_diagramlinks (DiagramID, ConnectorID, Path);
INSERT INTO t_diagramlinks VALUES
  (1, 2, '150:-50;');
