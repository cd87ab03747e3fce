<XMI xmi.version="1.1" xmlns:UML="omg.org/UML1.3">
<XMI.content><UML:Model><UML:Namespace.ownedElement>
<UML:Class xmi.id="EAID_fan" name="Fan">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="Class"/>
  </UML:ModelElement.taggedValue>
  <UML:Classifier.feature>
    <UML:Attribute name="count"><UML:Attribute.initialValue><UML:Expression body="0"/></UML:Attribute.initialValue>
      <UML:ModelElement.taggedValue>
        <UML:TaggedValue tag="type" value="int"/>
        <UML:TaggedValue tag="upperBound" value="1"/>
      </UML:ModelElement.taggedValue>
    </UML:Attribute>
    <UML:Attribute name="level"><UML:Attribute.initialValue><UML:Expression/></UML:Attribute.initialValue>
      <UML:ModelElement.taggedValue>
        <UML:TaggedValue tag="type" value="Speed"/>
        <UML:TaggedValue tag="upperBound" value="1"/>
      </UML:ModelElement.taggedValue>
    </UML:Attribute>
  </UML:Classifier.feature>
</UML:Class>
<UML:Class xmi.id="EAID_speed" name="Speed">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="Enumeration"/>
  </UML:ModelElement.taggedValue>
  <UML:Classifier.feature>
    <UML:Attribute name="SLOW"><UML:Attribute.initialValue><UML:Expression body="1"/></UML:Attribute.initialValue>
      <UML:ModelElement.taggedValue>
        <UML:TaggedValue tag="upperBound" value="1"/>
      </UML:ModelElement.taggedValue>
    </UML:Attribute>
    <UML:Attribute name="FAST"><UML:Attribute.initialValue><UML:Expression/></UML:Attribute.initialValue>
      <UML:ModelElement.taggedValue>
        <UML:TaggedValue tag="upperBound" value="1"/>
      </UML:ModelElement.taggedValue>
    </UML:Attribute>
  </UML:Classifier.feature>
</UML:Class>
<UML:PseudoState xmi.id="EAID_start">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="StateNode"/>
    <UML:TaggedValue tag="ea_ntype" value="3"/>
    <UML:TaggedValue tag="owner" value="EAID_fan"/>
  </UML:ModelElement.taggedValue>
</UML:PseudoState>
<UML:SimpleState xmi.id="EAID_off" name="Off">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="State"/>
    <UML:TaggedValue tag="owner" value="EAID_fan"/>
  </UML:ModelElement.taggedValue>
  <UML:State.entry><UML:ActionSequence><UML:ActionSequence.action><UML:UninterpretedAction name="level = SLOW;" isAsynchronous="false">
    <UML:ModelElement.taggedValue>
      <UML:TaggedValue tag="type" value="entry"/>
      <UML:TaggedValue tag="position" value="1"/>
      <UML:TaggedValue tag="ea_guid" value="{o2}"/>
    </UML:ModelElement.taggedValue>
  </UML:UninterpretedAction></UML:ActionSequence.action></UML:ActionSequence></UML:State.entry>
  <UML:State.entry><UML:ActionSequence><UML:ActionSequence.action><UML:UninterpretedAction name="count = 0;" isAsynchronous="false">
    <UML:ModelElement.taggedValue>
      <UML:TaggedValue tag="type" value="entry"/>
      <UML:TaggedValue tag="position" value="0"/>
      <UML:TaggedValue tag="ea_guid" value="{o1}"/>
    </UML:ModelElement.taggedValue>
  </UML:UninterpretedAction></UML:ActionSequence.action></UML:ActionSequence></UML:State.entry>
</UML:SimpleState>
<UML:SimpleState xmi.id="EAID_on" name="On">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="State"/>
    <UML:TaggedValue tag="owner" value="EAID_fan"/>
    <UML:TaggedValue tag="$ea_xref_property" value="$XREFPROP=$NAM=Partitions$NAM;$DES=@PAR;Name=Motor;Size=100;GUID={motor};@ENDPAR;@PAR;Name=Lamp;Size=100;GUID={lamp};@ENDPAR;$DES;$ENDXREF;"/>
  </UML:ModelElement.taggedValue>
  <UML:ModelElement.constraint><UML:Constraint name="count &lt; 9"/></UML:ModelElement.constraint>
</UML:SimpleState>
<UML:PseudoState xmi.id="EAID_s1">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="StateNode"/>
    <UML:TaggedValue tag="ea_ntype" value="3"/>
    <UML:TaggedValue tag="owner" value="EAID_on"/>
  </UML:ModelElement.taggedValue>
</UML:PseudoState>
<UML:SimpleState xmi.id="EAID_lit" name="Lit">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="State"/>
    <UML:TaggedValue tag="owner" value="EAID_on"/>
  </UML:ModelElement.taggedValue>
</UML:SimpleState>
<UML:PseudoState xmi.id="EAID_s2">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="StateNode"/>
    <UML:TaggedValue tag="ea_ntype" value="3"/>
    <UML:TaggedValue tag="owner" value="EAID_on"/>
  </UML:ModelElement.taggedValue>
</UML:PseudoState>
<UML:SimpleState xmi.id="EAID_turning" name="Turning">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="State"/>
    <UML:TaggedValue tag="owner" value="EAID_on"/>
    <UML:TaggedValue tag="$ea_xref_property" value="$XREFPROP=$NAM=CustomProperties$NAM;$DES=@PROP=@NAME=OwningRegion@ENDNAME;@TYPE=String@ENDTYPE;@VALU={motor}@ENDVALU;@ENDPROP;$DES;$ENDXREF;"/>
  </UML:ModelElement.taggedValue>
  <UML:State.internalTransition><UML:Transition><UML:Transition.effect><UML:ActionSequence><UML:ActionSequence.action><UML:UninterpretedAction name="blow" isAsynchronous="false">
    <UML:ModelElement.taggedValue>
      <UML:TaggedValue tag="type" value="do"/>
      <UML:TaggedValue tag="position" value="0"/>
      <UML:TaggedValue tag="ea_guid" value="{o3}"/>
    </UML:ModelElement.taggedValue>
  </UML:UninterpretedAction></UML:ActionSequence.action></UML:ActionSequence></UML:Transition.effect></UML:Transition></UML:State.internalTransition>
  <UML:State.exit><UML:ActionSequence><UML:ActionSequence.action><UML:UninterpretedAction name="count++;" isAsynchronous="false">
    <UML:ModelElement.taggedValue>
      <UML:TaggedValue tag="type" value="exit"/>
      <UML:TaggedValue tag="position" value="1"/>
      <UML:TaggedValue tag="ea_guid" value="{o4}"/>
    </UML:ModelElement.taggedValue>
  </UML:UninterpretedAction></UML:ActionSequence.action></UML:ActionSequence></UML:State.exit>
</UML:SimpleState>
<UML:Class xmi.id="EAID_press" name="Press">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="Trigger"/>
    <UML:TaggedValue tag="documentation" value="The front button"/>
    <UML:TaggedValue tag="owner" value="EAID_fan"/>
    <UML:TaggedValue tag="$ea_xref_property" value="$XREFPROP=$NAM=CustomProperties$NAM;$DES=@PROP=@NAME=kind@ENDNAME;@TYPE=String@ENDTYPE;@VALU=Signal@ENDVALU;@ENDPROP;$DES;$ENDXREF;"/>
  </UML:ModelElement.taggedValue>
</UML:Class>
<UML:Class xmi.id="EAID_late" name="Late">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="Trigger"/>
    <UML:TaggedValue tag="owner" value="EAID_fan"/>
    <UML:TaggedValue tag="$ea_xref_property" value="$XREFPROP=$NAM=CustomProperties$NAM;$DES=@PROP=@NAME=kind@ENDNAME;@TYPE=String@ENDTYPE;@VALU=Time@ENDVALU;@ENDPROP;$DES;$ENDXREF;$XREFPROP=$NAM=MOFProps$NAM;$BEH=event$BEH;$DES=RefGUID={none};RefName=5 s;$DES;$ENDXREF;"/>
  </UML:ModelElement.taggedValue>
</UML:Class>
<UML:Transition xmi.id="EAID_t1" source="EAID_start" target="EAID_off">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_type" value="StateFlow"/>
  </UML:ModelElement.taggedValue>
</UML:Transition>
<UML:Transition xmi.id="EAID_t2" source="EAID_off" target="EAID_on">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_type" value="StateFlow"/>
    <UML:TaggedValue tag="privatedata1" value="Press"/>
    <UML:TaggedValue tag="privatedata2" value="count &lt; 3"/>
    <UML:TaggedValue tag="privatedata3" value="count++;"/>
    <UML:TaggedValue tag="$ea_xref_property" value="$XREFPROP=$NAM=MOFProps$NAM;$BEH=trigger$BEH;$DES={press}$DES;$ENDXREF;"/>
  </UML:ModelElement.taggedValue>
  <UML:Transition.trigger><UML:Event name="Press"/></UML:Transition.trigger>
  <UML:Transition.effect><UML:ActionSequence><UML:ActionSequence.action><UML:UninterpretedAction name="count++;"/></UML:ActionSequence.action></UML:ActionSequence></UML:Transition.effect>
</UML:Transition>
<UML:Transition xmi.id="EAID_t3" source="EAID_on" target="EAID_off">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_type" value="StateFlow"/>
    <UML:TaggedValue tag="privatedata1" value="Late"/>
    <UML:TaggedValue tag="$ea_xref_property" value="$XREFPROP=$NAM=MOFProps$NAM;$BEH=trigger$BEH;$DES={late}$DES;$ENDXREF;"/>
  </UML:ModelElement.taggedValue>
  <UML:Transition.trigger><UML:Event name="Late"/></UML:Transition.trigger>
</UML:Transition>
<UML:Transition xmi.id="EAID_t4" source="EAID_s1" target="EAID_lit">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_type" value="StateFlow"/>
  </UML:ModelElement.taggedValue>
</UML:Transition>
<UML:Transition xmi.id="EAID_t5" source="EAID_s2" target="EAID_turning">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_type" value="StateFlow"/>
  </UML:ModelElement.taggedValue>
</UML:Transition>
</UML:Namespace.ownedElement></UML:Model>
<UML:Diagram xmi.id="EAID_chart" name="StateMachine">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="type" value="Statechart"/>
    <UML:TaggedValue tag="parent" value="EAID_fan"/>
  </UML:ModelElement.taggedValue>
  <UML:Diagram.element>
    <UML:DiagramElement geometry="Left=10;Top=10;Right=30;Bottom=30;" subject="EAID_start"/>
    <UML:DiagramElement geometry="Left=10;Top=100;Right=110;Bottom=160;" subject="EAID_off"/>
    <UML:DiagramElement geometry="Left=200;Top=10;Right=600;Bottom=230;" subject="EAID_on"/>
    <UML:DiagramElement geometry="Left=220;Top=60;Right=240;Bottom=80;" subject="EAID_s1"/>
    <UML:DiagramElement geometry="Left=300;Top=50;Right=400;Bottom=110;" subject="EAID_lit"/>
    <UML:DiagramElement geometry="Left=220;Top=160;Right=240;Bottom=180;" subject="EAID_s2"/>
    <UML:DiagramElement geometry="Left=300;Top=150;Right=400;Bottom=210;" subject="EAID_turning"/>
    <UML:DiagramElement geometry="Path=150:-50$;" subject="EAID_t2"/>
  </UML:Diagram.element>
</UML:Diagram>
</XMI.content>
</XMI>
