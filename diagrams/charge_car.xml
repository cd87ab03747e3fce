<?xml version="1.0" encoding="windows-1252"?>
<xmi:XMI xmi:version="2.1" xmlns:uml="http://schema.omg.org/spec/UML/2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1">
	<xmi:Documentation exporter="Enterprise Architect" exporterVersion="6.5"/>
	<uml:Model xmi:type="uml:Model" name="EA_Model">
		<packagedElement xmi:type="uml:Activity" xmi:id="EAID_A1" name="Charge car">
			<node xmi:type="uml:InitialNode" xmi:id="EAID_A1_N1" name="start"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N2" name="Plug in"/>
			<node xmi:type="uml:ForkNode" xmi:id="EAID_A1_N3"/>
			<node xmi:type="uml:SendSignalAction" xmi:id="EAID_A1_N4" name="Request"/>
			<node xmi:type="uml:AcceptEventAction" xmi:id="EAID_A1_N5" name="Grant"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N6" name="Charge"/>
			<node xmi:type="uml:ForkNode" xmi:id="EAID_A1_N7"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N8" name="Unplug"/>
			<node xmi:type="uml:ActivityFinalNode" xmi:id="EAID_A1_N9" name="end"/>
			<node xmi:type="uml:AcceptEventAction" xmi:id="EAID_A1_N10" name="Request"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N11" name="Card valid?"/>
			<node xmi:type="uml:SendSignalAction" xmi:id="EAID_A1_N12" name="Grant"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N13"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F1" source="EAID_A1_N1" target="EAID_A1_N2"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F2" source="EAID_A1_N2" target="EAID_A1_N3"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F3" source="EAID_A1_N3" target="EAID_A1_N4"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F4" source="EAID_A1_N4" target="EAID_A1_N5"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F5" source="EAID_A1_N5" target="EAID_A1_N6"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F6" source="EAID_A1_N6" target="EAID_A1_N7"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F7" source="EAID_A1_N7" target="EAID_A1_N8"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F8" source="EAID_A1_N8" target="EAID_A1_N9"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F9" source="EAID_A1_N3" target="EAID_A1_N10"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F10" source="EAID_A1_N10" target="EAID_A1_N11"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F11" source="EAID_A1_N11" target="EAID_A1_N12"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F12" source="EAID_A1_N12" target="EAID_A1_N13"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F13" source="EAID_A1_N13" target="EAID_A1_N7"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F14" source="EAID_A1_N11" target="EAID_A1_N13"/>
		</packagedElement>
	</uml:Model>
	<xmi:Extension extender="Enterprise Architect" extenderID="6.5">
		<elements>
			<element xmi:idref="EAID_A1" name="Charge car"><properties sType="Activity" nType="0"/></element>
			<element xmi:idref="EAID_A1_N1" name="start">
				<model owner="EAID_A1"/>
				<properties sType="StateNode" nType="100"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N2" name="Plug in">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N3">
				<model owner="EAID_A1"/>
				<properties sType="Synchronization" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N4" name="Request">
				<model owner="EAID_A1"/>
				<properties sType="Event" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N5" name="Grant">
				<model owner="EAID_A1"/>
				<properties sType="Event" nType="1"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N6" name="Charge">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N7">
				<model owner="EAID_A1"/>
				<properties sType="Synchronization" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N8" name="Unplug">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N9" name="end">
				<model owner="EAID_A1"/>
				<properties sType="StateNode" nType="101"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N10" name="Request">
				<model owner="EAID_A1"/>
				<properties sType="Event" nType="1"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N11" name="Card valid?">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N12" name="Grant">
				<model owner="EAID_A1"/>
				<properties sType="Event" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N13">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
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
				<source xmi:idref="EAID_A1_N8"/><target xmi:idref="EAID_A1_N9"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F9">
				<source xmi:idref="EAID_A1_N3"/><target xmi:idref="EAID_A1_N10"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F10">
				<source xmi:idref="EAID_A1_N10"/><target xmi:idref="EAID_A1_N11"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F11">
				<source xmi:idref="EAID_A1_N11"/><target xmi:idref="EAID_A1_N12"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="yes"/>
			</connector>
			<connector xmi:idref="EAID_A1_F12">
				<source xmi:idref="EAID_A1_N12"/><target xmi:idref="EAID_A1_N13"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F13">
				<source xmi:idref="EAID_A1_N13"/><target xmi:idref="EAID_A1_N7"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F14">
				<source xmi:idref="EAID_A1_N11"/><target xmi:idref="EAID_A1_N13"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="no"/>
			</connector>
		</connectors>
		<diagrams>
			<diagram xmi:id="EAID_A1_D">
				<model parent="EAID_A1"/>
				<properties name="Charge car" type="Activity"/>
				<elements>
					<element geometry="Left=110;Top=30;Right=130;Bottom=50;" subject="EAID_A1_N1"/>
					<element geometry="Left=50;Top=100;Right=190;Bottom=140;" subject="EAID_A1_N2"/>
					<element geometry="Left=30;Top=197;Right=210;Bottom=203;" subject="EAID_A1_N3"/>
					<element geometry="Left=50;Top=260;Right=190;Bottom=300;" subject="EAID_A1_N4"/>
					<element geometry="Left=50;Top=340;Right=190;Bottom=380;" subject="EAID_A1_N5"/>
					<element geometry="Left=50;Top=420;Right=190;Bottom=460;" subject="EAID_A1_N6"/>
					<element geometry="Left=30;Top=517;Right=210;Bottom=523;" subject="EAID_A1_N7"/>
					<element geometry="Left=50;Top=580;Right=190;Bottom=620;" subject="EAID_A1_N8"/>
					<element geometry="Left=110;Top=670;Right=130;Bottom=690;" subject="EAID_A1_N9"/>
					<element geometry="Left=250;Top=260;Right=390;Bottom=300;" subject="EAID_A1_N10"/>
					<element geometry="Left=307;Top=343;Right=333;Bottom=377;" subject="EAID_A1_N11"/>
					<element geometry="Left=250;Top=420;Right=390;Bottom=460;" subject="EAID_A1_N12"/>
					<element geometry="Left=507;Top=423;Right=533;Bottom=457;" subject="EAID_A1_N13"/>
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
					<element geometry="Path=;" subject="EAID_A1_F13"/>
					<element geometry="Path=;" subject="EAID_A1_F14"/>
				</elements>
			</diagram>
		</diagrams>
	</xmi:Extension>
</xmi:XMI>
