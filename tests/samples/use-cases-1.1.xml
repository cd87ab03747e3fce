<XMI xmi.version="1.1" xmlns:UML="omg.org/UML1.3">
<XMI.content><UML:Model><UML:Namespace.ownedElement>
<UML:Actor name="Rider" xmi.id="EAID_rider">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_stype" value="Actor"/></UML:ModelElement.taggedValue>
</UML:Actor>
<UML:UseCase name="UC1 Sign in" xmi.id="EAID_sign">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_stype" value="UseCase"/></UML:ModelElement.taggedValue>
</UML:UseCase>
<UML:UseCase name="Be a member" xmi.id="EAID_member">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_stype" value="UseCase"/></UML:ModelElement.taggedValue>
</UML:UseCase>
<UML:UseCase name="Take a bike" xmi.id="EAID_take">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_stype" value="UseCase"/><UML:TaggedValue tag="alias" value="UC2"/></UML:ModelElement.taggedValue>
  <UML:ModelElement.constraint><UML:Constraint name="The rider has a card">
    <UML:ModelElement.taggedValue><UML:TaggedValue tag="type" value="Pre-condition"/></UML:ModelElement.taggedValue>
  </UML:Constraint></UML:ModelElement.constraint>
</UML:UseCase>
<UML:UseCase name="Check credit" xmi.id="EAID_credit">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_stype" value="UseCase"/></UML:ModelElement.taggedValue>
</UML:UseCase>
<UML:UseCase name="Print a receipt" xmi.id="EAID_receipt">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_stype" value="UseCase"/></UML:ModelElement.taggedValue>
</UML:UseCase>
<UML:Association xmi.id="EAID_c1">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_type" value="Association"/></UML:ModelElement.taggedValue>
  <UML:Association.connection><UML:AssociationEnd type="EAID_rider"/><UML:AssociationEnd type="EAID_sign"/></UML:Association.connection>
</UML:Association>
<UML:Association xmi.id="EAID_c2">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_type" value="Association"/></UML:ModelElement.taggedValue>
  <UML:Association.connection><UML:AssociationEnd type="EAID_rider"/><UML:AssociationEnd type="EAID_receipt"/></UML:Association.connection>
</UML:Association>
<UML:Dependency client="EAID_sign" supplier="EAID_member" xmi.id="EAID_c3">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_type" value="Dependency"/><UML:TaggedValue tag="stereotype" value="precedes"/></UML:ModelElement.taggedValue>
</UML:Dependency>
<UML:Dependency client="EAID_member" supplier="EAID_take" xmi.id="EAID_c4">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_type" value="Dependency"/><UML:TaggedValue tag="stereotype" value="precedes"/></UML:ModelElement.taggedValue>
</UML:Dependency>
<UML:Association xmi.id="EAID_c5">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_type" value="UseCase"/><UML:TaggedValue tag="subtype" value="Includes"/><UML:TaggedValue tag="stereotype" value="include"/></UML:ModelElement.taggedValue>
  <UML:Association.connection><UML:AssociationEnd type="EAID_take"/><UML:AssociationEnd type="EAID_credit"/></UML:Association.connection>
</UML:Association>
<UML:Association xmi.id="EAID_c6">
  <UML:ModelElement.taggedValue><UML:TaggedValue tag="ea_type" value="UseCase"/><UML:TaggedValue tag="subtype" value="Extends"/><UML:TaggedValue tag="stereotype" value="extend"/></UML:ModelElement.taggedValue>
  <UML:Association.connection><UML:AssociationEnd type="EAID_receipt"/><UML:AssociationEnd type="EAID_take"/></UML:Association.connection>
</UML:Association>
</UML:Namespace.ownedElement></UML:Model>
<UML:TaggedValue tag="Primary" xmi.id="EAID_tag" value="false" modelElement="EAID_receipt"/>
</XMI.content>
<XMI.extensions><EAModel.scenario>
  <EAScenario name="Basic Path" type="Basic Path" weight="0.00" subject="EAID_sign" xmi.id="EAID_sign_main"><EAScenarioContent><path>
    <step name="The rider shows a card." guid="{s-1}" level="1" trigger="0"><extension level="1a" guid="{dirty}" join="{s-1}"/></step>
    <step name="The dock greets the rider. #(create:session)" guid="{s-2}" level="2" trigger="0"/>
  </path></EAScenarioContent></EAScenario>
  <EAScenario name="The card is dirty" type="Alternate" weight="1.00" subject="EAID_sign" xmi.id="EAID_dirty"><EAScenarioContent><path>
    <step name="The rider wipes &amp; dries it." guid="{d-1}" level="1" trigger="0"/>
  </path></EAScenarioContent></EAScenario>
  <EAScenario name="Basic Path" type="Basic Path" weight="0.00" subject="EAID_take" xmi.id="EAID_take_main"><EAScenarioContent><path>
    <step name="&lt;include&gt; Check credit" guid="{t-1}" level="1" trigger="0" link="{credit}"/>
    <step name="The dock frees a bike. #(use:session)" guid="{t-2}" level="2" trigger="0"><extension level="2a" guid="{jam}" join="End"/></step>
    <step name="&lt;extend&gt; Print a receipt" guid="{t-3}" level="3" trigger="0" link="{receipt}"/>
    <context><item oldname="Rider" guid="{rider}"/></context>
  </path></EAScenarioContent></EAScenario>
  <EAScenario name="The lock jams" type="Exception" weight="1.00" subject="EAID_take" xmi.id="EAID_jam"><EAScenarioContent><path>
    <step name="The dock says so." guid="{j-1}" level="1" trigger="0"/>
    <step name="Weiter mit Schritt 3." guid="{j-2}" level="2" trigger="0"/>
  </path></EAScenarioContent></EAScenario>
  <EAScenario name="Basic Path" type="Basic Path" weight="0.00" subject="EAID_credit" xmi.id="EAID_credit_main"><EAScenarioContent><path>
    <step name="The bank answers." guid="{c-1}" level="1" trigger="0"/>
  </path></EAScenarioContent></EAScenario>
  <EAScenario name="Basic Path" type="Basic Path" weight="0.00" subject="EAID_receipt" xmi.id="EAID_receipt_main"><EAScenarioContent><path>
    <step name="The dock prints." guid="{r-1}" level="1" trigger="0"/>
  </path></EAScenarioContent></EAScenario>
</EAModel.scenario></XMI.extensions>
</XMI>
