<?xml version="1.0" encoding="windows-1252"?>
<xmi:XMI xmi:version="2.1" xmlns:uml="http://schema.omg.org/spec/UML/2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1">
	<xmi:Documentation exporter="Enterprise Architect" exporterVersion="6.5"/>
	<uml:Model xmi:type="uml:Model" name="EA_Model">
		<packagedElement xmi:type="uml:Activity" xmi:id="EAID_A1" name="Ship order">
			<node xmi:type="uml:InitialNode" xmi:id="EAID_A1_N1" name="start"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N2" name="Free delivery?"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N3" name="fee := 0"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N4"/>
			<node xmi:type="uml:ForkNode" xmi:id="EAID_A1_N5"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N6" name="Charge the card"/>
			<node xmi:type="uml:ForkNode" xmi:id="EAID_A1_N7"/>
			<node xmi:type="uml:ActivityFinalNode" xmi:id="EAID_A1_N8" name="end"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N9" name="fee := 5"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N10" name="Ship the goods"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F1" source="EAID_A1_N1" target="EAID_A1_N2"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F2" source="EAID_A1_N2" target="EAID_A1_N3"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F3" source="EAID_A1_N3" target="EAID_A1_N4"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F4" source="EAID_A1_N4" target="EAID_A1_N5"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F5" source="EAID_A1_N5" target="EAID_A1_N6"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F6" source="EAID_A1_N6" target="EAID_A1_N7"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F7" source="EAID_A1_N7" target="EAID_A1_N8"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F8" source="EAID_A1_N2" target="EAID_A1_N9"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F9" source="EAID_A1_N9" target="EAID_A1_N4"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F10" source="EAID_A1_N5" target="EAID_A1_N10"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F11" source="EAID_A1_N10" target="EAID_A1_N7"/>
		</packagedElement>
	</uml:Model>
	<xmi:Extension extender="Enterprise Architect" extenderID="6.5">
		<elements>
			<element xmi:idref="EAID_A1" name="Ship order"><properties sType="Activity" nType="0"/></element>
			<element xmi:idref="EAID_A1_N1" name="start">
				<model owner="EAID_A1"/>
				<properties sType="StateNode" nType="100"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N2" name="Free delivery?">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N3" name="fee := 0">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N4">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N5">
				<model owner="EAID_A1"/>
				<properties sType="Synchronization" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N6" name="Charge the card">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N7">
				<model owner="EAID_A1"/>
				<properties sType="Synchronization" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N8" name="end">
				<model owner="EAID_A1"/>
				<properties sType="StateNode" nType="101"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N9" name="fee := 5">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N10" name="Ship the goods">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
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
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="total &gt; 1000"/>
			</connector>
			<connector xmi:idref="EAID_A1_F3">
				<source xmi:idref="EAID_A1_N3"/><target xmi:idref="EAID_A1_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F4">
				<source xmi:idref="EAID_A1_N4"/><target xmi:idref="EAID_A1_N5"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F5">
				<source xmi:idref="EAID_A1_N5"/><target xmi:idref="EAID_A1_N6"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F6">
				<source xmi:idref="EAID_A1_N6"/><target xmi:idref="EAID_A1_N7"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F7">
				<source xmi:idref="EAID_A1_N7"/><target xmi:idref="EAID_A1_N8"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F8">
				<source xmi:idref="EAID_A1_N2"/><target xmi:idref="EAID_A1_N9"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="else"/>
			</connector>
			<connector xmi:idref="EAID_A1_F9">
				<source xmi:idref="EAID_A1_N9"/><target xmi:idref="EAID_A1_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F10">
				<source xmi:idref="EAID_A1_N5"/><target xmi:idref="EAID_A1_N10"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F11">
				<source xmi:idref="EAID_A1_N10"/><target xmi:idref="EAID_A1_N7"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
		</connectors>
		<diagrams>
			<diagram xmi:id="EAID_A1_D">
				<model parent="EAID_A1"/>
				<properties name="Ship order" type="Activity"/>
				<elements>
					<element geometry="Left=110;Top=30;Right=130;Bottom=50;" subject="EAID_A1_N1"/>
					<element geometry="Left=107;Top=103;Right=133;Bottom=137;" subject="EAID_A1_N2"/>
					<element geometry="Left=50;Top=180;Right=190;Bottom=220;" subject="EAID_A1_N3"/>
					<element geometry="Left=107;Top=263;Right=133;Bottom=297;" subject="EAID_A1_N4"/>
					<element geometry="Left=30;Top=357;Right=210;Bottom=363;" subject="EAID_A1_N5"/>
					<element geometry="Left=50;Top=420;Right=190;Bottom=460;" subject="EAID_A1_N6"/>
					<element geometry="Left=30;Top=517;Right=210;Bottom=523;" subject="EAID_A1_N7"/>
					<element geometry="Left=110;Top=590;Right=130;Bottom=610;" subject="EAID_A1_N8"/>
					<element geometry="Left=250;Top=180;Right=390;Bottom=220;" subject="EAID_A1_N9"/>
					<element geometry="Left=250;Top=420;Right=390;Bottom=460;" subject="EAID_A1_N10"/>
					<element geometry="Path=;" subject="EAID_A1_F1"/>
					<element geometry="Path=;" subject="EAID_A1_F2"/>
					<element geometry="Path=;" subject="EAID_A1_F3"/>
					<element geometry="Path=;" subject="EAID_A1_F4"/>
					<element geometry="Path=;" subject="EAID_A1_F5"/>
					<element geometry="Path=;" subject="EAID_A1_F6"/>
					<element geometry="Path=;" subject="EAID_A1_F7"/>
					<element geometry="Path=;" subject="EAID_A1_F8"/>
					<element geometry="Path=;" subject="EAID_A1_F9"/>
					<element geometry="Path=;" subject="EAID_A1_F10"/>
					<element geometry="Path=;" subject="EAID_A1_F11"/>
				</elements>
			</diagram>
		</diagrams>
	</xmi:Extension>
</xmi:XMI>
