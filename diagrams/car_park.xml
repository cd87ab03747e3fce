<?xml version="1.0" encoding="windows-1252"?>
<xmi:XMI xmi:version="2.1" xmlns:uml="http://schema.omg.org/spec/UML/2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1">
	<xmi:Documentation exporter="Enterprise Architect" exporterVersion="6.5"/>
	<uml:Model xmi:type="uml:Model" name="EA_Model">
		<packagedElement xmi:type="uml:Activity" xmi:id="EAID_A1" name="Leave car park">
			<node xmi:type="uml:InitialNode" xmi:id="EAID_A1_N1" name="start"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N2" name="Read the ticket"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N3" name="Permit holder?"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N4" name="Waive the charge"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N5"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N6" name="Length of stay"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N7" name="Waive the charge"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N8" name="Charge by the hour"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N9" name="Free the space"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N10" name="Lift the barrier"/>
			<node xmi:type="uml:ActivityFinalNode" xmi:id="EAID_A1_N11" name="end"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F1" source="EAID_A1_N1" target="EAID_A1_N2"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F2" source="EAID_A1_N2" target="EAID_A1_N3"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F3" source="EAID_A1_N3" target="EAID_A1_N4"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F4" source="EAID_A1_N4" target="EAID_A1_N5"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F5" source="EAID_A1_N3" target="EAID_A1_N6"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F6" source="EAID_A1_N6" target="EAID_A1_N7"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F7" source="EAID_A1_N7" target="EAID_A1_N5"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F8" source="EAID_A1_N6" target="EAID_A1_N8"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F9" source="EAID_A1_N8" target="EAID_A1_N5"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F10" source="EAID_A1_N5" target="EAID_A1_N9"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F11" source="EAID_A1_N9" target="EAID_A1_N10"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F12" source="EAID_A1_N10" target="EAID_A1_N11"/>
		</packagedElement>
	</uml:Model>
	<xmi:Extension extender="Enterprise Architect" extenderID="6.5">
		<elements>
			<element xmi:idref="EAID_A1" name="Leave car park"><properties sType="Activity" nType="0"/></element>
			<element xmi:idref="EAID_A1_N1" name="start">
				<model owner="EAID_A1"/>
				<properties sType="StateNode" nType="100"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N2" name="Read the ticket">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N3" name="Permit holder?">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N4" name="Waive the charge">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N5">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N6" name="Length of stay">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N7" name="Waive the charge">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N8" name="Charge by the hour">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N9" name="Free the space">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N10" name="Lift the barrier">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N11" name="end">
				<model owner="EAID_A1"/>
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
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F3">
				<source xmi:idref="EAID_A1_N3"/><target xmi:idref="EAID_A1_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="yes"/>
			</connector>
			<connector xmi:idref="EAID_A1_F4">
				<source xmi:idref="EAID_A1_N4"/><target xmi:idref="EAID_A1_N5"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F5">
				<source xmi:idref="EAID_A1_N3"/><target xmi:idref="EAID_A1_N6"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="no"/>
			</connector>
			<connector xmi:idref="EAID_A1_F6">
				<source xmi:idref="EAID_A1_N6"/><target xmi:idref="EAID_A1_N7"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="short stay"/>
			</connector>
			<connector xmi:idref="EAID_A1_F7">
				<source xmi:idref="EAID_A1_N7"/><target xmi:idref="EAID_A1_N5"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F8">
				<source xmi:idref="EAID_A1_N6"/><target xmi:idref="EAID_A1_N8"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="long stay"/>
			</connector>
			<connector xmi:idref="EAID_A1_F9">
				<source xmi:idref="EAID_A1_N8"/><target xmi:idref="EAID_A1_N5"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F10">
				<source xmi:idref="EAID_A1_N5"/><target xmi:idref="EAID_A1_N9"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F11">
				<source xmi:idref="EAID_A1_N9"/><target xmi:idref="EAID_A1_N10"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F12">
				<source xmi:idref="EAID_A1_N10"/><target xmi:idref="EAID_A1_N11"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
		</connectors>
		<diagrams>
			<diagram xmi:id="EAID_A1_D">
				<model parent="EAID_A1"/>
				<properties name="Leave car park" type="Activity"/>
				<elements>
					<element geometry="Left=310;Top=30;Right=330;Bottom=50;" subject="EAID_A1_N1"/>
					<element geometry="Left=250;Top=84;Right=390;Bottom=124;" subject="EAID_A1_N2"/>
					<element geometry="Left=307;Top=167;Right=333;Bottom=201;" subject="EAID_A1_N3"/>
					<element geometry="Left=50;Top=292;Right=190;Bottom=332;" subject="EAID_A1_N4"/>
					<element geometry="Left=307;Top=423;Right=333;Bottom=457;" subject="EAID_A1_N5"/>
					<element geometry="Left=407;Top=247;Right=433;Bottom=281;" subject="EAID_A1_N6"/>
					<element geometry="Left=250;Top=340;Right=390;Bottom=380;" subject="EAID_A1_N7"/>
					<element geometry="Left=450;Top=340;Right=590;Bottom=380;" subject="EAID_A1_N8"/>
					<element geometry="Left=250;Top=484;Right=390;Bottom=524;" subject="EAID_A1_N9"/>
					<element geometry="Left=250;Top=548;Right=390;Bottom=588;" subject="EAID_A1_N10"/>
					<element geometry="Left=310;Top=622;Right=330;Bottom=642;" subject="EAID_A1_N11"/>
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
					<element geometry="Path=;" subject="EAID_A1_F12"/>
				</elements>
			</diagram>
		</diagrams>
	</xmi:Extension>
</xmi:XMI>
