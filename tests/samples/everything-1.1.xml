<XMI xmi.version="1.1" xmlns:UML="omg.org/UML1.3">
<XMI.content><UML:Model><UML:Namespace.ownedElement><UML:ActivityModel>
<UML:StateMachine.transitions>
<UML:Transition xmi.id="f1" source="start" target="choice" visibility="public">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_type" value="ControlFlow"/>
    <UML:TaggedValue tag="direction" value="Source -&gt; Destination"/>
    <UML:TaggedValue tag="linemode" value="3"/>
    <UML:TaggedValue tag="privatedata3" value="1"/>
  </UML:ModelElement.taggedValue>
</UML:Transition>
<UML:Transition xmi.id="f2" name="positive" source="choice" target="act">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_type" value="ControlFlow"/>
    <UML:TaggedValue tag="privatedata2" value="x &gt; 0"/>
    <UML:TaggedValue tag="mb" value="[x &gt; 0]"/>
    <UML:TaggedValue tag="documentation" value="The usual way"/>
  </UML:ModelElement.taggedValue>
  <UML:Transition.guard><UML:Guard><UML:Guard.expression><UML:BooleanExpression body="x &gt; 0"/></UML:Guard.expression></UML:Guard></UML:Transition.guard>
</UML:Transition>
<UML:Transition xmi.id="f3" source="act" target="end">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_type" value="ControlFlow"/>
  </UML:ModelElement.taggedValue>
</UML:Transition>
</UML:StateMachine.transitions>
<UML:StateMachine.top><UML:CompositeState><UML:CompositeState.substate>
<UML:ActionState xmi.id="main" name="Main">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="Activity"/>
    <UML:TaggedValue tag="author" value="Ann"/>
    <UML:TaggedValue tag="documentation" value="All of it"/>
  </UML:ModelElement.taggedValue>
</UML:ActionState>
<UML:PseudoState xmi.id="start">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="StateNode"/>
    <UML:TaggedValue tag="ea_ntype" value="100"/>
    <UML:TaggedValue tag="owner" value="main"/>
  </UML:ModelElement.taggedValue>
</UML:PseudoState>
<UML:PseudoState xmi.id="choice" name="More?" kind="branch">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="Decision"/>
    <UML:TaggedValue tag="ea_ntype" value="0"/>
    <UML:TaggedValue tag="owner" value="main"/>
  </UML:ModelElement.taggedValue>
</UML:PseudoState>
<UML:ActionState xmi.id="act" name="Set">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="Action"/>
    <UML:TaggedValue tag="owner" value="main"/>
    <UML:TaggedValue tag="alias" value="Store"/>
    <UML:TaggedValue tag="$ea_xref_property" value="$XREFPROP=$NAM=CustomProperties$NAM;$DES=@PROP=@NAME=effect@ENDNAME;@TYPE=String@ENDTYPE;@VALU=y = 1;@ENDVALU;@PRMT=@ENDPRMT;@ENDPROP;$DES;$ENDXREF;"/>
  </UML:ModelElement.taggedValue>
</UML:ActionState>
<UML:PseudoState xmi.id="end" kind="final">
  <UML:ModelElement.taggedValue>
    <UML:TaggedValue tag="ea_stype" value="StateNode"/>
    <UML:TaggedValue tag="ea_ntype" value="101"/>
    <UML:TaggedValue tag="owner" value="main"/>
  </UML:ModelElement.taggedValue>
</UML:PseudoState>
</UML:CompositeState.substate></UML:CompositeState></UML:StateMachine.top>
</UML:ActivityModel></UML:Namespace.ownedElement></UML:Model></XMI.content>
</XMI>
