<xmi:XMI xmi:version="2.1" xmlns:uml="http://schema.omg.org/spec/UML/2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1">
<uml:Model xmi:type="uml:Model" name="EA_Model">
<packagedElement xmi:type="uml:Activity" xmi:id="EAID_main" name="Main" isSingleExecution="false">
  <!--view-->
  <node xmi:type="uml:InitialNode" xmi:id="EAID_start"><outgoing xmi:idref="EAID_f1"/></node>
  <node xmi:type="uml:DecisionNode" xmi:id="EAID_choice" name="More?" visibility="public"/>
  <node xmi:type="uml:Action" xmi:id="EAID_act" name="y := 1"/>
  <node xmi:type="uml:CallBehaviorAction" xmi:id="EAID_call" behavior="EAID_sub"/>
  <node xmi:type="uml:AcceptEventAction" xmi:id="EAID_wait"><trigger xmi:idref="EAID_trigger"/></node>
  <node xmi:type="uml:ActivityFinalNode" xmi:id="EAID_end"/>
  <edge xmi:type="uml:ControlFlow" xmi:id="EAID_f1" source="EAID_start" target="EAID_choice"></edge>
  <edge xmi:type="uml:ControlFlow" xmi:id="EAID_f2" source="EAID_choice" target="EAID_act"><guard xmi:type="uml:OpaqueExpression" body="x &gt; 0"/></edge>
  <edge xmi:type="uml:ControlFlow" xmi:id="EAID_f3" source="EAID_act" target="EAID_call"></edge>
  <edge xmi:type="uml:ControlFlow" xmi:id="EAID_f4" source="EAID_call" target="EAID_end"></edge>
  <edge xmi:type="uml:ControlFlow" xmi:id="EAID_f5" source="EAID_choice" target="EAID_wait"><guard xmi:type="uml:OpaqueExpression" body="else"/></edge>
  <edge xmi:type="uml:ControlFlow" xmi:id="EAID_f6" source="EAID_wait" target="EAID_end"></edge>
</packagedElement>
<packagedElement xmi:type="uml:Activity" xmi:id="EAID_sub" name="Sub"/>
</uml:Model>
<xmi:Extension extender="Enterprise Architect">
<elements>
<element xmi:idref="EAID_main" name="Main" scope="public">
  <model tpos="0"/><properties sType="Activity"/>
</element>
<element xmi:idref="EAID_sub" name="Sub" scope="public">
  <model tpos="0"/><properties sType="Activity"/><!--callee-->
</element>
<element xmi:idref="EAID_start" scope="public">
  <model owner="EAID_main" tpos="0"/><properties sType="StateNode" nType="100"/>
</element>
<element xmi:idref="EAID_choice" name="More?" scope="public">
  <model owner="EAID_main" tpos="0"/><properties sType="Decision"/>
  <constraints><constraint name="y &gt;= 0" type="Invariant" status="Approved"/></constraints>
</element>
<element xmi:idref="EAID_act" name="y := 1" scope="public">
  <model owner="EAID_main" tpos="0"/><properties sType="Action" documentation="Sets it"/>
  <project author="Ann"/><style appearance="BackColor=-1;"/><tags><tag name="time" value="5"/></tags><!--action-->
</element>
<element xmi:idref="EAID_call" classifier="EAID_sub" scope="public">
  <model owner="EAID_main" tpos="0"/><properties sType="Action"/><!--call-->
  <xrefs value="$XREFPROP=$NAM=CustomProperties$NAM;$DES=@PROP=@NAME=kind@ENDNAME;@TYPE=String@ENDTYPE;@VALU=CallBehavior@ENDVALU;@PRMT=@ENDPRMT;@ENDPROP;$DES;$ENDXREF;"/>
</element>
<element xmi:idref="EAID_wait" scope="public">
  <model owner="EAID_main" tpos="0"/><properties sType="Action"/>
  <xrefs value="$XREFPROP=$NAM=CustomProperties$NAM;$DES=@PROP=@NAME=kind@ENDNAME;@TYPE=String@ENDTYPE;@VALU=AcceptEvent@ENDVALU;@PRMT=@ENDPRMT;@ENDPROP;$DES;$ENDXREF;$XREFPROP=$NAM=MOFProps$NAM;$BEH=trigger$BEH;$DES={trigger}$DES;$ENDXREF;"/>
</element>
<element xmi:idref="EAID_end" scope="public">
  <model owner="EAID_main" tpos="0"/><properties sType="StateNode" nType="101"/>
</element>
<element xmi:idref="EAID_trigger" scope="public">
  <model tpos="0"/><properties sType="Trigger"/>
  <xrefs value="$XREFPROP=$NAM=CustomProperties$NAM;$DES=@PROP=@NAME=kind@ENDNAME;@TYPE=String@ENDTYPE;@VALU=Signal@ENDVALU;@PRMT=@ENDPRMT;@ENDPROP;$DES;$ENDXREF;$XREFPROP=$NAM=MOFProps$NAM;$BEH=event$BEH;$DES=RefGUID={paid};$DES;$ENDXREF;"/>
</element>
<element xmi:idref="EAID_paid" name="Paid" scope="public">
  <model tpos="0"/><properties sType="Signal"/>
</element>
</elements>
<connectors>
<connector xmi:idref="EAID_f1">
  <source xmi:idref="EAID_start"><role visibility="Public" targetScope="instance"/><modifiers isOrdered="false"/></source><target xmi:idref="EAID_choice"/>
  <properties ea_type="ControlFlow" direction="Source -&gt; Destination"/><!--flow-->
</connector>
<connector xmi:idref="EAID_f2">
  <source xmi:idref="EAID_choice"></source><target xmi:idref="EAID_act"/>
  <properties ea_type="ControlFlow" direction="Source -&gt; Destination"/><labels mb="[x &gt; 0]"/><extendedProperties privatedata2="x &gt; 0"/>
</connector>
<connector xmi:idref="EAID_f3">
  <source xmi:idref="EAID_act"></source><target xmi:idref="EAID_call"/>
  <properties ea_type="ControlFlow" direction="Source -&gt; Destination"/>
</connector>
<connector xmi:idref="EAID_f4">
  <source xmi:idref="EAID_call"></source><target xmi:idref="EAID_end"/>
  <properties ea_type="ControlFlow" direction="Source -&gt; Destination"/>
</connector>
<connector xmi:idref="EAID_f5">
  <source xmi:idref="EAID_choice"></source><target xmi:idref="EAID_wait"/>
  <properties ea_type="ControlFlow" direction="Source -&gt; Destination"/><labels mb="[else]"/><extendedProperties privatedata2="else"/>
</connector>
<connector xmi:idref="EAID_f6">
  <source xmi:idref="EAID_wait"></source><target xmi:idref="EAID_end"/>
  <properties ea_type="ControlFlow" direction="Source -&gt; Destination"/>
</connector>
</connectors>
<diagrams><diagram xmi:id="EAID_diagram"><model parent="EAID_main"/><properties name="Overview" type="Activity"/><elements>
  <element subject="EAID_start"/>
  <element subject="EAID_choice"/>
  <element subject="EAID_act"/>
  <element subject="EAID_call"/>
  <element subject="EAID_wait"/>
  <element subject="EAID_end"/>
</elements></diagram></diagrams>
</xmi:Extension>
</xmi:XMI>
