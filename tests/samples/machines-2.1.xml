<xmi:XMI xmi:version="2.1" xmlns:uml="http://schema.omg.org/spec/UML/2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1">
<uml:Model xmi:type="uml:Model" name="EA_Model">
<packagedElement xmi:type="uml:StateMachine" xmi:id="EAID_SM1" name="EA_StateMachine1"><region xmi:type="uml:Region" xmi:id="EAID_SR1" name="EA_Region1">
  <subvertex xmi:type="uml:Pseudostate" xmi:id="EAID_start" kind="initial"/>
  <subvertex xmi:type="uml:State" xmi:id="EAID_off" name="Off">
    <entry xmi:type="uml:Behavior" xmi:id="EAID_BH1"><ownedOperation xmi:id="EAID_o1" name="count = 0;"/><ownedOperation xmi:id="EAID_o2" name="level = SLOW;"/></entry><!--view-->
  </subvertex>
  <subvertex xmi:type="uml:State" xmi:id="EAID_on" name="On">
    <region xmi:type="uml:Region" xmi:id="EAID_SP1" name="Lamp">
      <subvertex xmi:type="uml:Pseudostate" xmi:id="EAID_s1" kind="initial"/>
      <subvertex xmi:type="uml:State" xmi:id="EAID_lit" name="Lit"/>
      <transition xmi:type="uml:Transition" xmi:id="EAID_t4" kind="local" source="EAID_s1" target="EAID_lit"></transition>
    </region>
    <region xmi:type="uml:Region" xmi:id="EAID_SP2" name="Motor">
      <subvertex xmi:type="uml:Pseudostate" xmi:id="EAID_s2" kind="initial"/>
      <subvertex xmi:type="uml:State" xmi:id="EAID_turning" name="Turning"><exit xmi:type="uml:OpaqueBehavior" xmi:id="EAID_o4" name="count++;"/></subvertex>
      <transition xmi:type="uml:Transition" xmi:id="EAID_t5" kind="local" source="EAID_s2" target="EAID_turning"></transition>
    </region>
  </subvertex>
  <transition xmi:type="uml:Transition" xmi:id="EAID_t1" kind="local" source="EAID_start" target="EAID_off"></transition>
  <transition xmi:type="uml:Transition" xmi:id="EAID_t2" kind="local" source="EAID_off" target="EAID_on"><trigger xmi:idref="EAID_press"/><guard xmi:type="uml:Constraint"><specification xmi:type="uml:OpaqueExpression" body="count &lt; 3"/></guard><effect xmi:type="uml:OpaqueBehavior" body="count++;"/></transition>
  <transition xmi:type="uml:Transition" xmi:id="EAID_t3" kind="local" source="EAID_on" target="EAID_off"><trigger xmi:idref="EAID_late"/></transition>
</region></packagedElement>
</uml:Model>
<xmi:Extension extender="Enterprise Architect">
<elements>
<element xmi:idref="EAID_fan" name="Fan" scope="public">
  <model tpos="0"/><properties sType="Class"/>
  <attributes>
    <attribute name="count"><initial body="0"/><properties type="int" derived="0"/><bounds lower="1" upper="1"/></attribute>
    <attribute name="level"><initial/><properties type="Speed" derived="0"/><bounds lower="1" upper="1"/></attribute>
  </attributes>
</element>
<element xmi:idref="EAID_speed" name="Speed" scope="public">
  <model tpos="0"/><properties sType="Enumeration"/>
  <attributes>
    <attribute name="SLOW"><initial body="1"/><properties derived="0"/><bounds lower="1" upper="1"/></attribute>
    <attribute name="FAST"><initial/><properties derived="0"/><bounds lower="1" upper="1"/></attribute>
  </attributes>
</element>
<element xmi:idref="EAID_start" scope="public">
  <model owner="EAID_fan" tpos="0"/><properties sType="StateNode" nType="3"/>
</element>
<element xmi:idref="EAID_off" name="Off" scope="public">
  <model owner="EAID_fan" tpos="0"/><properties sType="State"/>
  <extendedProperties>
    <states name="level = SLOW;" isAsynchronous="false"><model ea_guid="{o2}"/><type type="entry"/><properties position="1"/></states>
    <states name="count = 0;" isAsynchronous="false"><model ea_guid="{o1}"/><type type="entry"/><properties position="0"/></states>
  </extendedProperties>
</element>
<element xmi:idref="EAID_on" name="On" scope="public">
  <model owner="EAID_fan" tpos="0"/><properties sType="State"/>
  <xrefs value="$XREFPROP=$NAM=Partitions$NAM;$DES=@PAR;Name=Motor;Size=100;GUID={motor};@ENDPAR;@PAR;Name=Lamp;Size=100;GUID={lamp};@ENDPAR;$DES;$ENDXREF;"/>
  <constraints><constraint name="count &lt; 9" type="Invariant"/></constraints>
</element>
<element xmi:idref="EAID_s1" scope="public">
  <model owner="EAID_on" tpos="0"/><properties sType="StateNode" nType="3"/>
</element>
<element xmi:idref="EAID_lit" name="Lit" scope="public">
  <model owner="EAID_on" tpos="0"/><properties sType="State"/>
</element>
<element xmi:idref="EAID_s2" scope="public">
  <model owner="EAID_on" tpos="0"/><properties sType="StateNode" nType="3"/>
</element>
<element xmi:idref="EAID_turning" name="Turning" scope="public">
  <model owner="EAID_on" tpos="0"/><properties sType="State"/>
  <xrefs value="$XREFPROP=$NAM=CustomProperties$NAM;$DES=@PROP=@NAME=OwningRegion@ENDNAME;@TYPE=String@ENDTYPE;@VALU={motor}@ENDVALU;@ENDPROP;$DES;$ENDXREF;"/>
  <extendedProperties>
    <states name="blow" isAsynchronous="false"><model ea_guid="{o3}"/><type type="do"/><properties position="0"/></states>
    <states name="count++;" isAsynchronous="false"><model ea_guid="{o4}"/><type type="exit"/><properties position="1"/></states>
  </extendedProperties>
</element>
<element xmi:idref="EAID_press" name="Press" scope="public">
  <model owner="EAID_fan" tpos="0"/><properties sType="Trigger"/>
  <xrefs value="$XREFPROP=$NAM=CustomProperties$NAM;$DES=@PROP=@NAME=kind@ENDNAME;@TYPE=String@ENDTYPE;@VALU=Signal@ENDVALU;@ENDPROP;$DES;$ENDXREF;"/>
</element>
<element xmi:idref="EAID_late" name="Late" scope="public">
  <model owner="EAID_fan" tpos="0"/><properties sType="Trigger"/>
  <xrefs value="$XREFPROP=$NAM=CustomProperties$NAM;$DES=@PROP=@NAME=kind@ENDNAME;@TYPE=String@ENDTYPE;@VALU=Time@ENDVALU;@ENDPROP;$DES;$ENDXREF;$XREFPROP=$NAM=MOFProps$NAM;$BEH=event$BEH;$DES=RefGUID={none};RefName=5 s;$DES;$ENDXREF;"/>
</element>
</elements>
<connectors>
<connector xmi:idref="EAID_t1">
  <source xmi:idref="EAID_start"/><target xmi:idref="EAID_off"/><properties ea_type="StateFlow"/>
</connector>
<connector xmi:idref="EAID_t2">
  <source xmi:idref="EAID_off"/><target xmi:idref="EAID_on"/><properties ea_type="StateFlow"/>
  <extendedProperties privatedata1="Press" privatedata2="count &lt; 3" privatedata3="count++;"/><xrefs value="$XREFPROP=$NAM=MOFProps$NAM;$BEH=trigger$BEH;$DES={press}$DES;$ENDXREF;"/>
</connector>
<connector xmi:idref="EAID_t3">
  <source xmi:idref="EAID_on"/><target xmi:idref="EAID_off"/><properties ea_type="StateFlow"/>
  <extendedProperties privatedata1="Late"/><xrefs value="$XREFPROP=$NAM=MOFProps$NAM;$BEH=trigger$BEH;$DES={late}$DES;$ENDXREF;"/>
</connector>
<connector xmi:idref="EAID_t4">
  <source xmi:idref="EAID_s1"/><target xmi:idref="EAID_lit"/><properties ea_type="StateFlow"/>
</connector>
<connector xmi:idref="EAID_t5">
  <source xmi:idref="EAID_s2"/><target xmi:idref="EAID_turning"/><properties ea_type="StateFlow"/>
</connector>
</connectors>
<diagrams><diagram xmi:id="EAID_chart"><model parent="EAID_fan"/><properties name="StateMachine" type="Statechart"/><elements>
<element geometry="Left=10;Top=10;Right=30;Bottom=30;" subject="EAID_start"/>
<element geometry="Left=10;Top=100;Right=110;Bottom=160;" subject="EAID_off"/>
<element geometry="Left=200;Top=10;Right=600;Bottom=230;" subject="EAID_on"/>
<element geometry="Left=220;Top=60;Right=240;Bottom=80;" subject="EAID_s1"/>
<element geometry="Left=300;Top=50;Right=400;Bottom=110;" subject="EAID_lit"/>
<element geometry="Left=220;Top=160;Right=240;Bottom=180;" subject="EAID_s2"/>
<element geometry="Left=300;Top=150;Right=400;Bottom=210;" subject="EAID_turning"/>
<element geometry="Path=150:-50$;" subject="EAID_t2"/>
</elements></diagram></diagrams>
</xmi:Extension>
</xmi:XMI>
