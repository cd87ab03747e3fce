CREATE TABLE t_object (Object_ID, ea_guid, Object_Type, Name, Alias, Note);
INSERT INTO t_object VALUES
  (1, '{rider}', 'Actor', 'Rider', NULL, NULL),
  (2, '{sign}', 'UseCase', 'UC1 Sign in', NULL, NULL),
  (3, '{member}', 'UseCase', 'Be a member', NULL, NULL),
  (4, '{take}', 'UseCase', 'Take a bike', 'UC2', NULL),
  (5, '{credit}', 'UseCase', 'Check credit', NULL, NULL),
  (6, '{receipt}', 'UseCase', 'Print a receipt', NULL, NULL);
ALTER TABLE t_object ADD COLUMN PDATA1;
UPDATE t_object SET PDATA1 = '#EXP#=At the end;' WHERE Object_ID = 4;
CREATE TABLE t_connector (Connector_ID, Connector_Type, Stereotype, Start_Object_ID, End_Object_ID, Direction, Notes);
INSERT INTO t_connector VALUES
  (1, 'Association', NULL, 1, 2, NULL, NULL),
  (2, 'Association', NULL, 1, 6, NULL, NULL),
  (3, 'Dependency', 'precedes', 2, 3, NULL, NULL),
  (4, 'Dependency', 'precedes', 3, 4, NULL, NULL),
  (5, 'UseCase', 'include', 4, 5, NULL, NULL),
  (6, 'UseCase', 'extend', 6, 4, NULL, NULL);
CREATE TABLE t_objectscenarios (Object_ID, ea_guid, Scenario, ScenarioType, EValue, Notes, XMLContent);
INSERT INTO t_objectscenarios VALUES
  (2, '{sign-main}', 'Basic Path', 'Basic Path', 0, NULL, '<path>
    <step name="The rider shows a card." guid="{s-1}" level="1" trigger="0"><extension level="1a" guid="{dirty}" join="{s-1}"/></step>
    <step name="The dock greets the rider. #(create:session)" guid="{s-2}" level="2" trigger="0"/>
  </path>'),
  (2, '{dirty}', 'The card is dirty', 'Alternate', 1, NULL, '<path>
    <step name="The rider wipes &amp; dries it." guid="{d-1}" level="1" trigger="0"/>
  </path>'),
  (4, '{take-main}', 'Basic Path', 'Basic Path', 0, NULL, '<path>
    <step name="&lt;include&gt; Check credit" guid="{t-1}" level="1" trigger="0" link="{credit}"/>
    <step name="The dock frees a bike. #(use:session)" guid="{t-2}" level="2" trigger="0"><extension level="2a" guid="{jam}" join="End"/></step>
    <step name="&lt;extend&gt; Print a receipt" guid="{t-3}" level="3" trigger="0" link="{receipt}"/>
    <context><item oldname="Rider" guid="{rider}"/></context>
  </path>'),
  (4, '{jam}', 'The lock jams', 'Exception', 1, NULL, '<path>
    <step name="The dock says so." guid="{j-1}" level="1" trigger="0"/>
    <step name="Weiter mit Schritt 3." guid="{j-2}" level="2" trigger="0"/>
  </path>'),
  (5, '{credit-main}', 'Basic Path', 'Basic Path', 0, NULL, '<path>
    <step name="The bank answers." guid="{c-1}" level="1" trigger="0"/>
  </path>'),
  (6, '{receipt-main}', 'Basic Path', 'Basic Path', 0, NULL, '<path>
    <step name="The dock prints." guid="{r-1}" level="1" trigger="0"/>
  </path>');
CREATE TABLE t_objectconstraint (Object_ID, "Constraint", ConstraintType);
INSERT INTO t_objectconstraint VALUES (4, 'The rider has a card', 'Pre-condition');
CREATE TABLE t_objectproperties (Object_ID, Property, Value);
INSERT INTO t_objectproperties VALUES (6, 'Primary', 'false');
CREATE TABLE t_diagram (Diagram_ID, ea_guid, Diagram_Type);
CREATE TABLE t_diagramobjects (Diagram_ID, Object_ID);
