<?xml version="1.0" encoding="windows-1252"?>
<xmi:XMI xmi:version="2.1" xmlns:uml="http://schema.omg.org/spec/UML/2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1">
	<xmi:Documentation exporter="Enterprise Architect" exporterVersion="6.5"/>
	<uml:Model xmi:type="uml:Model" name="EA_Model">
		<packagedElement xmi:type="uml:Activity" xmi:id="EAID_A1" name="Add copy">
			<node xmi:type="uml:InitialNode" xmi:id="EAID_A1_N1" name="start"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N2" name="isbn inset dom(books)?"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N3" name="books(isbn).copies++"/>
			<node xmi:type="uml:ActivityFinalNode" xmi:id="EAID_A1_N4" name="end"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N5" name="books(isbn) := mk_Book(title, 1, 0)"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F1" source="EAID_A1_N1" target="EAID_A1_N2"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F2" source="EAID_A1_N2" target="EAID_A1_N3"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F3" source="EAID_A1_N3" target="EAID_A1_N4"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F4" source="EAID_A1_N2" target="EAID_A1_N5"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F5" source="EAID_A1_N5" target="EAID_A1_N4"/>
		</packagedElement>
		<packagedElement xmi:type="uml:Activity" xmi:id="EAID_A2" name="Enrol">
			<node xmi:type="uml:InitialNode" xmi:id="EAID_A2_N1" name="start"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A2_N2"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A2_N3" name="status := &lt;refused&gt;"/>
			<node xmi:type="uml:ActivityFinalNode" xmi:id="EAID_A2_N4" name="end"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A2_N5" name="members(id) := mk_Member(name, {-&gt;}, 0)"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A2_N6" name="status := &lt;done&gt;"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A2_F1" source="EAID_A2_N1" target="EAID_A2_N2"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A2_F2" source="EAID_A2_N2" target="EAID_A2_N3"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A2_F3" source="EAID_A2_N3" target="EAID_A2_N4"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A2_F4" source="EAID_A2_N2" target="EAID_A2_N5"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A2_F5" source="EAID_A2_N5" target="EAID_A2_N6"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A2_F6" source="EAID_A2_N6" target="EAID_A2_N4"/>
		</packagedElement>
		<packagedElement xmi:type="uml:Activity" xmi:id="EAID_A3" name="Lend">
			<node xmi:type="uml:InitialNode" xmi:id="EAID_A3_N1" name="start"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A3_N2" name="Both known?"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A3_N3" name="m := members(id)"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A3_N4" name="May borrow?"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A3_N5" name="Copy free?"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A3_N6" name="books(isbn).out++"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A3_N7" name="members(id).loans(isbn) := today + loan_days"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A3_N8" name="status := &lt;done&gt;"/>
			<node xmi:type="uml:ActivityFinalNode" xmi:id="EAID_A3_N9" name="end"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A3_N10" name="status := &lt;unknown&gt;"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A3_N11"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A3_N12" name="status := &lt;refused&gt;"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F1" source="EAID_A3_N1" target="EAID_A3_N2"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F2" source="EAID_A3_N2" target="EAID_A3_N3"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F3" source="EAID_A3_N3" target="EAID_A3_N4"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F4" source="EAID_A3_N4" target="EAID_A3_N5"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F5" source="EAID_A3_N5" target="EAID_A3_N6"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F6" source="EAID_A3_N6" target="EAID_A3_N7"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F7" source="EAID_A3_N7" target="EAID_A3_N8"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F8" source="EAID_A3_N8" target="EAID_A3_N9"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F9" source="EAID_A3_N2" target="EAID_A3_N10"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F10" source="EAID_A3_N10" target="EAID_A3_N9"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F11" source="EAID_A3_N4" target="EAID_A3_N11"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F12" source="EAID_A3_N11" target="EAID_A3_N12"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F13" source="EAID_A3_N12" target="EAID_A3_N9"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A3_F14" source="EAID_A3_N5" target="EAID_A3_N11"/>
		</packagedElement>
		<packagedElement xmi:type="uml:Activity" xmi:id="EAID_A4" name="Take back">
			<node xmi:type="uml:InitialNode" xmi:id="EAID_A4_N1" name="start"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A4_N2" name="days := today - members(id).loans(isbn)"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A4_N3" name="charged := if days &gt; 0 then days * 20 else 0"/>
			<node xmi:type="uml:ForkNode" xmi:id="EAID_A4_N4"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A4_N5" name="books(isbn).out--"/>
			<node xmi:type="uml:ForkNode" xmi:id="EAID_A4_N6"/>
			<node xmi:type="uml:ActivityFinalNode" xmi:id="EAID_A4_N7" name="end"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A4_N8" name="members(id).owes += charged"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A4_N9" name="members(id).loans := domrb({isbn}, members(id).loans)"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A4_F1" source="EAID_A4_N1" target="EAID_A4_N2"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A4_F2" source="EAID_A4_N2" target="EAID_A4_N3"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A4_F3" source="EAID_A4_N3" target="EAID_A4_N4"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A4_F4" source="EAID_A4_N4" target="EAID_A4_N5"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A4_F5" source="EAID_A4_N5" target="EAID_A4_N6"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A4_F6" source="EAID_A4_N6" target="EAID_A4_N7"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A4_F7" source="EAID_A4_N4" target="EAID_A4_N8"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A4_F8" source="EAID_A4_N8" target="EAID_A4_N9"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A4_F9" source="EAID_A4_N9" target="EAID_A4_N6"/>
		</packagedElement>
		<packagedElement xmi:type="uml:Activity" xmi:id="EAID_A5" name="Pay">
			<node xmi:type="uml:InitialNode" xmi:id="EAID_A5_N1" name="start"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A5_N2" name="amount &gt; members(id).owes?"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A5_N3" name="change := amount - members(id).owes"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A5_N4" name="members(id).owes := 0"/>
			<node xmi:type="uml:ActivityFinalNode" xmi:id="EAID_A5_N5" name="end"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A5_N6" name="change := 0"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A5_N7" name="members(id).owes -= amount"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A5_F1" source="EAID_A5_N1" target="EAID_A5_N2"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A5_F2" source="EAID_A5_N2" target="EAID_A5_N3"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A5_F3" source="EAID_A5_N3" target="EAID_A5_N4"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A5_F4" source="EAID_A5_N4" target="EAID_A5_N5"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A5_F5" source="EAID_A5_N2" target="EAID_A5_N6"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A5_F6" source="EAID_A5_N6" target="EAID_A5_N7"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A5_F7" source="EAID_A5_N7" target="EAID_A5_N5"/>
		</packagedElement>
		<packagedElement xmi:type="uml:Activity" xmi:id="EAID_A6" name="Overdue">
			<node xmi:type="uml:InitialNode" xmi:id="EAID_A6_N1" name="start"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A6_N2" name="loans := members(id).loans"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A6_N3" name="late := {b | b: dom(loans) &amp; today &gt; loans(b)}"/>
			<node xmi:type="uml:ActivityFinalNode" xmi:id="EAID_A6_N4" name="end"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A6_F1" source="EAID_A6_N1" target="EAID_A6_N2"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A6_F2" source="EAID_A6_N2" target="EAID_A6_N3"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A6_F3" source="EAID_A6_N3" target="EAID_A6_N4"/>
		</packagedElement>
	</uml:Model>
	<xmi:Extension extender="Enterprise Architect" extenderID="6.5">
		<elements>
			<element xmi:idref="EAID_A1" name="Add copy"><properties sType="Activity" nType="0"/></element>
			<element xmi:idref="EAID_A1_N1" name="start">
				<model owner="EAID_A1"/>
				<properties sType="StateNode" nType="100"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N2" name="isbn inset dom(books)?">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N3" name="books(isbn).copies++">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N4" name="end">
				<model owner="EAID_A1"/>
				<properties sType="StateNode" nType="101"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N5" name="books(isbn) := mk_Book(title, 1, 0)">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A2" name="Enrol"><properties sType="Activity" nType="0"/></element>
			<element xmi:idref="EAID_A2_N1" name="start">
				<model owner="EAID_A2"/>
				<properties sType="StateNode" nType="100"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A2_N2">
				<model owner="EAID_A2"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A2_N3" name="status := &lt;refused&gt;">
				<model owner="EAID_A2"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A2_N4" name="end">
				<model owner="EAID_A2"/>
				<properties sType="StateNode" nType="101"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A2_N5" name="members(id) := mk_Member(name, {-&gt;}, 0)">
				<model owner="EAID_A2"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A2_N6" name="status := &lt;done&gt;">
				<model owner="EAID_A2"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3" name="Lend"><properties sType="Activity" nType="0"/></element>
			<element xmi:idref="EAID_A3_N1" name="start">
				<model owner="EAID_A3"/>
				<properties sType="StateNode" nType="100"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3_N2" name="Both known?">
				<model owner="EAID_A3"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3_N3" name="m := members(id)">
				<model owner="EAID_A3"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3_N4" name="May borrow?">
				<model owner="EAID_A3"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3_N5" name="Copy free?">
				<model owner="EAID_A3"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3_N6" name="books(isbn).out++">
				<model owner="EAID_A3"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3_N7" name="members(id).loans(isbn) := today + loan_days">
				<model owner="EAID_A3"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3_N8" name="status := &lt;done&gt;">
				<model owner="EAID_A3"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3_N9" name="end">
				<model owner="EAID_A3"/>
				<properties sType="StateNode" nType="101"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3_N10" name="status := &lt;unknown&gt;">
				<model owner="EAID_A3"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3_N11">
				<model owner="EAID_A3"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A3_N12" name="status := &lt;refused&gt;">
				<model owner="EAID_A3"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A4" name="Take back"><properties sType="Activity" nType="0"/></element>
			<element xmi:idref="EAID_A4_N1" name="start">
				<model owner="EAID_A4"/>
				<properties sType="StateNode" nType="100"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A4_N2" name="days := today - members(id).loans(isbn)">
				<model owner="EAID_A4"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A4_N3" name="charged := if days &gt; 0 then days * 20 else 0">
				<model owner="EAID_A4"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A4_N4">
				<model owner="EAID_A4"/>
				<properties sType="Synchronization" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A4_N5" name="books(isbn).out--">
				<model owner="EAID_A4"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A4_N6">
				<model owner="EAID_A4"/>
				<properties sType="Synchronization" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A4_N7" name="end">
				<model owner="EAID_A4"/>
				<properties sType="StateNode" nType="101"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A4_N8" name="members(id).owes += charged">
				<model owner="EAID_A4"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A4_N9" name="members(id).loans := domrb({isbn}, members(id).loans)">
				<model owner="EAID_A4"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A5" name="Pay"><properties sType="Activity" nType="0"/></element>
			<element xmi:idref="EAID_A5_N1" name="start">
				<model owner="EAID_A5"/>
				<properties sType="StateNode" nType="100"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A5_N2" name="amount &gt; members(id).owes?">
				<model owner="EAID_A5"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A5_N3" name="change := amount - members(id).owes">
				<model owner="EAID_A5"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A5_N4" name="members(id).owes := 0">
				<model owner="EAID_A5"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A5_N5" name="end">
				<model owner="EAID_A5"/>
				<properties sType="StateNode" nType="101"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A5_N6" name="change := 0">
				<model owner="EAID_A5"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A5_N7" name="members(id).owes -= amount">
				<model owner="EAID_A5"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A6" name="Overdue"><properties sType="Activity" nType="0"/></element>
			<element xmi:idref="EAID_A6_N1" name="start">
				<model owner="EAID_A6"/>
				<properties sType="StateNode" nType="100"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A6_N2" name="loans := members(id).loans">
				<model owner="EAID_A6"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A6_N3" name="late := {b | b: dom(loans) &amp; today &gt; loans(b)}">
				<model owner="EAID_A6"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A6_N4" name="end">
				<model owner="EAID_A6"/>
				<properties sType="StateNode" nType="101"/>
				<xrefs/><extendedProperties/>
			</element>
		</elements>
		<connectors>
			<connector xmi:idref="EAID_A1_F1">
				<source xmi:idref="EAID_A1_N1"/><target xmi:idref="EAID_A1_N2"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F2">
				<source xmi:idref="EAID_A1_N2"/><target xmi:idref="EAID_A1_N3"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="yes"/>
			</connector>
			<connector xmi:idref="EAID_A1_F3">
				<source xmi:idref="EAID_A1_N3"/><target xmi:idref="EAID_A1_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F4">
				<source xmi:idref="EAID_A1_N2"/><target xmi:idref="EAID_A1_N5"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="no"/>
			</connector>
			<connector xmi:idref="EAID_A1_F5">
				<source xmi:idref="EAID_A1_N5"/><target xmi:idref="EAID_A1_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A2_F1">
				<source xmi:idref="EAID_A2_N1"/><target xmi:idref="EAID_A2_N2"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A2_F2">
				<source xmi:idref="EAID_A2_N2"/><target xmi:idref="EAID_A2_N3"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="id inset dom(members) or len(name) = 0"/>
			</connector>
			<connector xmi:idref="EAID_A2_F3">
				<source xmi:idref="EAID_A2_N3"/><target xmi:idref="EAID_A2_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A2_F4">
				<source xmi:idref="EAID_A2_N2"/><target xmi:idref="EAID_A2_N5"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="else"/>
			</connector>
			<connector xmi:idref="EAID_A2_F5">
				<source xmi:idref="EAID_A2_N5"/><target xmi:idref="EAID_A2_N6"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A2_F6">
				<source xmi:idref="EAID_A2_N6"/><target xmi:idref="EAID_A2_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A3_F1">
				<source xmi:idref="EAID_A3_N1"/><target xmi:idref="EAID_A3_N2"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A3_F2">
				<source xmi:idref="EAID_A3_N2"/><target xmi:idref="EAID_A3_N3"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="else"/>
			</connector>
			<connector xmi:idref="EAID_A3_F3">
				<source xmi:idref="EAID_A3_N3"/><target xmi:idref="EAID_A3_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A3_F4">
				<source xmi:idref="EAID_A3_N4"/><target xmi:idref="EAID_A3_N5"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="else"/>
			</connector>
			<connector xmi:idref="EAID_A3_F5">
				<source xmi:idref="EAID_A3_N5"/><target xmi:idref="EAID_A3_N6"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="books(isbn).out &lt; books(isbn).copies"/>
			</connector>
			<connector xmi:idref="EAID_A3_F6">
				<source xmi:idref="EAID_A3_N6"/><target xmi:idref="EAID_A3_N7"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A3_F7">
				<source xmi:idref="EAID_A3_N7"/><target xmi:idref="EAID_A3_N8"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A3_F8">
				<source xmi:idref="EAID_A3_N8"/><target xmi:idref="EAID_A3_N9"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A3_F9">
				<source xmi:idref="EAID_A3_N2"/><target xmi:idref="EAID_A3_N10"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="id notin dom(members) or isbn notin dom(books)"/>
			</connector>
			<connector xmi:idref="EAID_A3_F10">
				<source xmi:idref="EAID_A3_N10"/><target xmi:idref="EAID_A3_N9"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A3_F11">
				<source xmi:idref="EAID_A3_N4"/><target xmi:idref="EAID_A3_N11"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="m.owes &gt; 0 or card(dom(m.loans)) = most_loans or isbn inset dom(m.loans)"/>
			</connector>
			<connector xmi:idref="EAID_A3_F12">
				<source xmi:idref="EAID_A3_N11"/><target xmi:idref="EAID_A3_N12"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A3_F13">
				<source xmi:idref="EAID_A3_N12"/><target xmi:idref="EAID_A3_N9"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A3_F14">
				<source xmi:idref="EAID_A3_N5"/><target xmi:idref="EAID_A3_N11"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="else"/>
			</connector>
			<connector xmi:idref="EAID_A4_F1">
				<source xmi:idref="EAID_A4_N1"/><target xmi:idref="EAID_A4_N2"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A4_F2">
				<source xmi:idref="EAID_A4_N2"/><target xmi:idref="EAID_A4_N3"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A4_F3">
				<source xmi:idref="EAID_A4_N3"/><target xmi:idref="EAID_A4_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A4_F4">
				<source xmi:idref="EAID_A4_N4"/><target xmi:idref="EAID_A4_N5"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A4_F5">
				<source xmi:idref="EAID_A4_N5"/><target xmi:idref="EAID_A4_N6"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A4_F6">
				<source xmi:idref="EAID_A4_N6"/><target xmi:idref="EAID_A4_N7"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A4_F7">
				<source xmi:idref="EAID_A4_N4"/><target xmi:idref="EAID_A4_N8"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A4_F8">
				<source xmi:idref="EAID_A4_N8"/><target xmi:idref="EAID_A4_N9"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A4_F9">
				<source xmi:idref="EAID_A4_N9"/><target xmi:idref="EAID_A4_N6"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A5_F1">
				<source xmi:idref="EAID_A5_N1"/><target xmi:idref="EAID_A5_N2"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A5_F2">
				<source xmi:idref="EAID_A5_N2"/><target xmi:idref="EAID_A5_N3"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="yes"/>
			</connector>
			<connector xmi:idref="EAID_A5_F3">
				<source xmi:idref="EAID_A5_N3"/><target xmi:idref="EAID_A5_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A5_F4">
				<source xmi:idref="EAID_A5_N4"/><target xmi:idref="EAID_A5_N5"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A5_F5">
				<source xmi:idref="EAID_A5_N2"/><target xmi:idref="EAID_A5_N6"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="no"/>
			</connector>
			<connector xmi:idref="EAID_A5_F6">
				<source xmi:idref="EAID_A5_N6"/><target xmi:idref="EAID_A5_N7"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A5_F7">
				<source xmi:idref="EAID_A5_N7"/><target xmi:idref="EAID_A5_N5"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A6_F1">
				<source xmi:idref="EAID_A6_N1"/><target xmi:idref="EAID_A6_N2"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A6_F2">
				<source xmi:idref="EAID_A6_N2"/><target xmi:idref="EAID_A6_N3"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A6_F3">
				<source xmi:idref="EAID_A6_N3"/><target xmi:idref="EAID_A6_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
		</connectors>
		<diagrams>
			<diagram xmi:id="EAID_A1_D">
				<model parent="EAID_A1"/>
				<properties name="Add copy" type="Activity"/>
				<elements>
					<element geometry="Left=110;Top=30;Right=130;Bottom=50;" subject="EAID_A1_N1"/>
					<element geometry="Left=107;Top=103;Right=133;Bottom=137;" subject="EAID_A1_N2"/>
					<element geometry="Left=50;Top=180;Right=190;Bottom=220;" subject="EAID_A1_N3"/>
					<element geometry="Left=110;Top=270;Right=130;Bottom=290;" subject="EAID_A1_N4"/>
					<element geometry="Left=250;Top=180;Right=390;Bottom=220;" subject="EAID_A1_N5"/>
					<element geometry="Path=;" subject="EAID_A1_F1"/>
					<element geometry="Path=;" subject="EAID_A1_F2"/>
					<element geometry="Path=;" subject="EAID_A1_F3"/>
					<element geometry="Path=;" subject="EAID_A1_F4"/>
					<element geometry="Path=;" subject="EAID_A1_F5"/>
				</elements>
			</diagram>
			<diagram xmi:id="EAID_A2_D">
				<model parent="EAID_A2"/>
				<properties name="Enrol" type="Activity"/>
				<elements>
					<element geometry="Left=110;Top=30;Right=130;Bottom=50;" subject="EAID_A2_N1"/>
					<element geometry="Left=107;Top=103;Right=133;Bottom=137;" subject="EAID_A2_N2"/>
					<element geometry="Left=50;Top=180;Right=190;Bottom=220;" subject="EAID_A2_N3"/>
					<element geometry="Left=110;Top=270;Right=130;Bottom=290;" subject="EAID_A2_N4"/>
					<element geometry="Left=250;Top=180;Right=390;Bottom=220;" subject="EAID_A2_N5"/>
					<element geometry="Left=250;Top=260;Right=390;Bottom=300;" subject="EAID_A2_N6"/>
					<element geometry="Path=;" subject="EAID_A2_F1"/>
					<element geometry="Path=;" subject="EAID_A2_F2"/>
					<element geometry="Path=;" subject="EAID_A2_F3"/>
					<element geometry="Path=;" subject="EAID_A2_F4"/>
					<element geometry="Path=;" subject="EAID_A2_F5"/>
					<element geometry="Path=;" subject="EAID_A2_F6"/>
				</elements>
			</diagram>
			<diagram xmi:id="EAID_A3_D">
				<model parent="EAID_A3"/>
				<properties name="Lend" type="Activity"/>
				<elements>
					<element geometry="Left=110;Top=30;Right=130;Bottom=50;" subject="EAID_A3_N1"/>
					<element geometry="Left=107;Top=103;Right=133;Bottom=137;" subject="EAID_A3_N2"/>
					<element geometry="Left=50;Top=180;Right=190;Bottom=220;" subject="EAID_A3_N3"/>
					<element geometry="Left=107;Top=263;Right=133;Bottom=297;" subject="EAID_A3_N4"/>
					<element geometry="Left=107;Top=343;Right=133;Bottom=377;" subject="EAID_A3_N5"/>
					<element geometry="Left=50;Top=420;Right=190;Bottom=460;" subject="EAID_A3_N6"/>
					<element geometry="Left=50;Top=500;Right=190;Bottom=540;" subject="EAID_A3_N7"/>
					<element geometry="Left=50;Top=580;Right=190;Bottom=620;" subject="EAID_A3_N8"/>
					<element geometry="Left=310;Top=270;Right=330;Bottom=290;" subject="EAID_A3_N9"/>
					<element geometry="Left=250;Top=180;Right=390;Bottom=220;" subject="EAID_A3_N10"/>
					<element geometry="Left=307;Top=343;Right=333;Bottom=377;" subject="EAID_A3_N11"/>
					<element geometry="Left=250;Top=420;Right=390;Bottom=460;" subject="EAID_A3_N12"/>
					<element geometry="Path=;" subject="EAID_A3_F1"/>
					<element geometry="Path=;" subject="EAID_A3_F2"/>
					<element geometry="Path=;" subject="EAID_A3_F3"/>
					<element geometry="Path=;" subject="EAID_A3_F4"/>
					<element geometry="Path=;" subject="EAID_A3_F5"/>
					<element geometry="Path=;" subject="EAID_A3_F6"/>
					<element geometry="Path=;" subject="EAID_A3_F7"/>
					<element geometry="Path=;" subject="EAID_A3_F8"/>
					<element geometry="Path=;" subject="EAID_A3_F9"/>
					<element geometry="Path=;" subject="EAID_A3_F10"/>
					<element geometry="Path=;" subject="EAID_A3_F11"/>
					<element geometry="Path=;" subject="EAID_A3_F12"/>
					<element geometry="Path=;" subject="EAID_A3_F13"/>
					<element geometry="Path=;" subject="EAID_A3_F14"/>
				</elements>
			</diagram>
			<diagram xmi:id="EAID_A4_D">
				<model parent="EAID_A4"/>
				<properties name="Take back" type="Activity"/>
				<elements>
					<element geometry="Left=110;Top=30;Right=130;Bottom=50;" subject="EAID_A4_N1"/>
					<element geometry="Left=50;Top=100;Right=190;Bottom=140;" subject="EAID_A4_N2"/>
					<element geometry="Left=50;Top=180;Right=190;Bottom=220;" subject="EAID_A4_N3"/>
					<element geometry="Left=30;Top=277;Right=210;Bottom=283;" subject="EAID_A4_N4"/>
					<element geometry="Left=50;Top=340;Right=190;Bottom=380;" subject="EAID_A4_N5"/>
					<element geometry="Left=30;Top=437;Right=210;Bottom=443;" subject="EAID_A4_N6"/>
					<element geometry="Left=110;Top=510;Right=130;Bottom=530;" subject="EAID_A4_N7"/>
					<element geometry="Left=250;Top=340;Right=390;Bottom=380;" subject="EAID_A4_N8"/>
					<element geometry="Left=250;Top=420;Right=390;Bottom=460;" subject="EAID_A4_N9"/>
					<element geometry="Path=;" subject="EAID_A4_F1"/>
					<element geometry="Path=;" subject="EAID_A4_F2"/>
					<element geometry="Path=;" subject="EAID_A4_F3"/>
					<element geometry="Path=;" subject="EAID_A4_F4"/>
					<element geometry="Path=;" subject="EAID_A4_F5"/>
					<element geometry="Path=;" subject="EAID_A4_F6"/>
					<element geometry="Path=;" subject="EAID_A4_F7"/>
					<element geometry="Path=;" subject="EAID_A4_F8"/>
					<element geometry="Path=;" subject="EAID_A4_F9"/>
				</elements>
			</diagram>
			<diagram xmi:id="EAID_A5_D">
				<model parent="EAID_A5"/>
				<properties name="Pay" type="Activity"/>
				<elements>
					<element geometry="Left=110;Top=30;Right=130;Bottom=50;" subject="EAID_A5_N1"/>
					<element geometry="Left=107;Top=103;Right=133;Bottom=137;" subject="EAID_A5_N2"/>
					<element geometry="Left=50;Top=180;Right=190;Bottom=220;" subject="EAID_A5_N3"/>
					<element geometry="Left=50;Top=260;Right=190;Bottom=300;" subject="EAID_A5_N4"/>
					<element geometry="Left=110;Top=350;Right=130;Bottom=370;" subject="EAID_A5_N5"/>
					<element geometry="Left=250;Top=180;Right=390;Bottom=220;" subject="EAID_A5_N6"/>
					<element geometry="Left=250;Top=260;Right=390;Bottom=300;" subject="EAID_A5_N7"/>
					<element geometry="Path=;" subject="EAID_A5_F1"/>
					<element geometry="Path=;" subject="EAID_A5_F2"/>
					<element geometry="Path=;" subject="EAID_A5_F3"/>
					<element geometry="Path=;" subject="EAID_A5_F4"/>
					<element geometry="Path=;" subject="EAID_A5_F5"/>
					<element geometry="Path=;" subject="EAID_A5_F6"/>
					<element geometry="Path=;" subject="EAID_A5_F7"/>
				</elements>
			</diagram>
			<diagram xmi:id="EAID_A6_D">
				<model parent="EAID_A6"/>
				<properties name="Overdue" type="Activity"/>
				<elements>
					<element geometry="Left=110;Top=30;Right=130;Bottom=50;" subject="EAID_A6_N1"/>
					<element geometry="Left=50;Top=100;Right=190;Bottom=140;" subject="EAID_A6_N2"/>
					<element geometry="Left=50;Top=180;Right=190;Bottom=220;" subject="EAID_A6_N3"/>
					<element geometry="Left=110;Top=270;Right=130;Bottom=290;" subject="EAID_A6_N4"/>
					<element geometry="Path=;" subject="EAID_A6_F1"/>
					<element geometry="Path=;" subject="EAID_A6_F2"/>
					<element geometry="Path=;" subject="EAID_A6_F3"/>
				</elements>
			</diagram>
		</diagrams>
	</xmi:Extension>
</xmi:XMI>
