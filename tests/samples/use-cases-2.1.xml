<xmi:XMI xmi:version="2.1" xmlns:uml="http://schema.omg.org/spec/UML/2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1">
<uml:Model xmi:type="uml:Model" name="EA_Model"/>
<xmi:Extension extender="Enterprise Architect">
<elements>
<element xmi:idref="EAID_rider" xmi:type="uml:Actor" name="Rider">
  <properties sType="Actor"/>
</element>
<element xmi:idref="EAID_sign" xmi:type="uml:UseCase" name="UC1 Sign in">
  <properties sType="UseCase"/>
  <EAModel.scenario>
  <EAScenario name="Basic Path" type="Basic Path" weight="0.00" subject="EAID_sign" xmi:id="EAID_sign_main"><EAScenarioContent><path>
    <step name="The rider shows a card." guid="{s-1}" level="1" trigger="0"><extension level="1a" guid="{dirty}" join="{s-1}"/></step>
    <step name="The dock greets the rider. #(create:session)" guid="{s-2}" level="2" trigger="0"/>
  </path></EAScenarioContent></EAScenario>
  <EAScenario name="The card is dirty" type="Alternate" weight="1.00" subject="EAID_sign" xmi:id="EAID_dirty"><EAScenarioContent><path>
    <step name="The rider wipes &amp; dries it." guid="{d-1}" level="1" trigger="0"/>
  </path></EAScenarioContent></EAScenario>
  </EAModel.scenario>
</element>
<element xmi:idref="EAID_member" xmi:type="uml:UseCase" name="Be a member">
  <properties sType="UseCase"/>
</element>
<element xmi:idref="EAID_take" xmi:type="uml:UseCase" name="Take a bike">
  <properties sType="UseCase" alias="UC2"/>
  <constraints><constraint name="The rider has a card" type="Pre-condition" status="Approved"/></constraints>
  <EAModel.scenario>
  <EAScenario name="Basic Path" type="Basic Path" weight="0.00" subject="EAID_take" xmi:id="EAID_take_main"><EAScenarioContent><path>
    <step name="&lt;include&gt; Check credit" guid="{t-1}" level="1" trigger="0" link="{credit}"/>
    <step name="The dock frees a bike. #(use:session)" guid="{t-2}" level="2" trigger="0"><extension level="2a" guid="{jam}" join="End"/></step>
    <step name="&lt;extend&gt; Print a receipt" guid="{t-3}" level="3" trigger="0" link="{receipt}"/>
    <context><item oldname="Rider" guid="{rider}"/></context>
  </path></EAScenarioContent></EAScenario>
  <EAScenario name="The lock jams" type="Exception" weight="1.00" subject="EAID_take" xmi:id="EAID_jam"><EAScenarioContent><path>
    <step name="The dock says so." guid="{j-1}" level="1" trigger="0"/>
    <step name="Weiter mit Schritt 3." guid="{j-2}" level="2" trigger="0"/>
  </path></EAScenarioContent></EAScenario>
  </EAModel.scenario>
</element>
<element xmi:idref="EAID_credit" xmi:type="uml:UseCase" name="Check credit">
  <properties sType="UseCase"/>
  <EAModel.scenario>
  <EAScenario name="Basic Path" type="Basic Path" weight="0.00" subject="EAID_credit" xmi:id="EAID_credit_main"><EAScenarioContent><path>
    <step name="The bank answers." guid="{c-1}" level="1" trigger="0"/>
  </path></EAScenarioContent></EAScenario>
  </EAModel.scenario>
</element>
<element xmi:idref="EAID_receipt" xmi:type="uml:UseCase" name="Print a receipt">
  <properties sType="UseCase"/>
  <tags><tag xmi:id="EAID_tag" name="Primary" value="false" modelElement="EAID_receipt"/></tags>
  <EAModel.scenario>
  <EAScenario name="Basic Path" type="Basic Path" weight="0.00" subject="EAID_receipt" xmi:id="EAID_receipt_main"><EAScenarioContent><path>
    <step name="The dock prints." guid="{r-1}" level="1" trigger="0"/>
  </path></EAScenarioContent></EAScenario>
  </EAModel.scenario>
</element>
</elements>
<connectors>
<connector xmi:idref="EAID_c1"><source xmi:idref="EAID_rider"/><target xmi:idref="EAID_sign"/><properties ea_type="Association"/></connector>
<connector xmi:idref="EAID_c2"><source xmi:idref="EAID_rider"/><target xmi:idref="EAID_receipt"/><properties ea_type="Association"/></connector>
<connector xmi:idref="EAID_c3"><source xmi:idref="EAID_sign"/><target xmi:idref="EAID_member"/><properties ea_type="Dependency" stereotype="precedes"/></connector>
<connector xmi:idref="EAID_c4"><source xmi:idref="EAID_member"/><target xmi:idref="EAID_take"/><properties ea_type="Dependency" stereotype="precedes"/></connector>
<connector xmi:idref="EAID_c5"><source xmi:idref="EAID_take"/><target xmi:idref="EAID_credit"/><properties ea_type="UseCase" stereotype="include"/></connector>
<connector xmi:idref="EAID_c6"><source xmi:idref="EAID_receipt"/><target xmi:idref="EAID_take"/><properties ea_type="UseCase" stereotype="extend"/></connector>
</connectors>
</xmi:Extension>
</xmi:XMI>
