<?xml version="1.0" encoding="windows-1252"?>
<xmi:XMI xmi:version="2.1" xmlns:uml="http://schema.omg.org/spec/UML/2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1">
	<xmi:Documentation exporter="Enterprise Architect" exporterVersion="6.5"/>
	<uml:Model xmi:type="uml:Model" name="EA_Model">
		<packagedElement xmi:type="uml:Activity" xmi:id="EAID_A1" name="cash_withdraw">
			<node xmi:type="uml:InitialNode" xmi:id="EAID_A1_N1" name="start"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N2" name="s0"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N3" name="input c"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N4" name="s1"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N5" name="s2"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N6"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N7" name="p := TRUE"/>
			<node xmi:type="uml:DecisionNode" xmi:id="EAID_A1_N8"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N9" name="r := c"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N10" name="b := b - r"/>
			<node xmi:type="uml:OpaqueAction" xmi:id="EAID_A1_N11" name="output r"/>
			<node xmi:type="uml:ActivityFinalNode" xmi:id="EAID_A1_N12" name="end"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F1" source="EAID_A1_N1" target="EAID_A1_N2"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F2" source="EAID_A1_N2" target="EAID_A1_N3"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F3" source="EAID_A1_N3" target="EAID_A1_N4"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F4" source="EAID_A1_N4" target="EAID_A1_N5"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F5" source="EAID_A1_N2" target="EAID_A1_N6"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F6" source="EAID_A1_N4" target="EAID_A1_N6"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F7" source="EAID_A1_N5" target="EAID_A1_N7"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F8" source="EAID_A1_N7" target="EAID_A1_N8"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F9" source="EAID_A1_N5" target="EAID_A1_N9"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F10" source="EAID_A1_N9" target="EAID_A1_N10"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F11" source="EAID_A1_N10" target="EAID_A1_N8"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F12" source="EAID_A1_N8" target="EAID_A1_N11"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F13" source="EAID_A1_N11" target="EAID_A1_N6"/>
			<edge xmi:type="uml:ControlFlow" xmi:id="EAID_A1_F14" source="EAID_A1_N6" target="EAID_A1_N12"/>
		</packagedElement>
	</uml:Model>
	<xmi:Extension extender="Enterprise Architect" extenderID="6.5">
		<elements>
			<element xmi:idref="EAID_A1" name="cash_withdraw"><properties sType="Activity" nType="0"/></element>
			<element xmi:idref="EAID_A1_N1" name="start">
				<model owner="EAID_A1"/>
				<properties sType="StateNode" nType="100"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N2" name="s0">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N3" name="input c">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N4" name="s1">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N5" name="s2">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N6">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N7" name="p := TRUE">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N8">
				<model owner="EAID_A1"/>
				<properties sType="Decision" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N9" name="r := c">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N10" name="b := b - r">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N11" name="output r">
				<model owner="EAID_A1"/>
				<properties sType="Action" nType="0"/>
				<xrefs/><extendedProperties/>
			</element>
			<element xmi:idref="EAID_A1_N12" name="end">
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
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="b &gt;= 0 and p = FALSE"/>
			</connector>
			<connector xmi:idref="EAID_A1_F3">
				<source xmi:idref="EAID_A1_N3"/><target xmi:idref="EAID_A1_N4"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F4">
				<source xmi:idref="EAID_A1_N4"/><target xmi:idref="EAID_A1_N5"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="c &gt; 0"/>
			</connector>
			<connector xmi:idref="EAID_A1_F5">
				<source xmi:idref="EAID_A1_N2"/><target xmi:idref="EAID_A1_N6"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="b &lt; 0 or p = TRUE"/>
			</connector>
			<connector xmi:idref="EAID_A1_F6">
				<source xmi:idref="EAID_A1_N4"/><target xmi:idref="EAID_A1_N6"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="c &lt;= 0"/>
			</connector>
			<connector xmi:idref="EAID_A1_F7">
				<source xmi:idref="EAID_A1_N5"/><target xmi:idref="EAID_A1_N7"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="c &gt;= b"/>
			</connector>
			<connector xmi:idref="EAID_A1_F8">
				<source xmi:idref="EAID_A1_N7"/><target xmi:idref="EAID_A1_N8"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F9">
				<source xmi:idref="EAID_A1_N5"/><target xmi:idref="EAID_A1_N9"/>
				<properties ea_type="ControlFlow"/><extendedProperties privatedata2="c &lt; b"/>
			</connector>
			<connector xmi:idref="EAID_A1_F10">
				<source xmi:idref="EAID_A1_N9"/><target xmi:idref="EAID_A1_N10"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F11">
				<source xmi:idref="EAID_A1_N10"/><target xmi:idref="EAID_A1_N8"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F12">
				<source xmi:idref="EAID_A1_N8"/><target xmi:idref="EAID_A1_N11"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F13">
				<source xmi:idref="EAID_A1_N11"/><target xmi:idref="EAID_A1_N6"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
			<connector xmi:idref="EAID_A1_F14">
				<source xmi:idref="EAID_A1_N6"/><target xmi:idref="EAID_A1_N12"/>
				<properties ea_type="ControlFlow"/><extendedProperties/>
			</connector>
		</connectors>
		<diagrams>
			<diagram xmi:id="EAID_A1_D">
				<model parent="EAID_A1"/>
				<properties name="cash_withdraw" type="Activity"/>
				<elements>
					<element geometry="Left=510;Top=30;Right=530;Bottom=50;" subject="EAID_A1_N1"/>
					<element geometry="Left=507;Top=87;Right=533;Bottom=121;" subject="EAID_A1_N2"/>
					<element geometry="Left=210;Top=148;Right=350;Bottom=188;" subject="EAID_A1_N3"/>
					<element geometry="Left=267;Top=231;Right=293;Bottom=265;" subject="EAID_A1_N4"/>
					<element geometry="Left=207;Top=319;Right=233;Bottom=353;" subject="EAID_A1_N5"/>
					<element geometry="Left=507;Top=583;Right=533;Bottom=617;" subject="EAID_A1_N6"/>
					<element geometry="Left=50;Top=420;Right=190;Bottom=460;" subject="EAID_A1_N7"/>
					<element geometry="Left=207;Top=527;Right=233;Bottom=561;" subject="EAID_A1_N8"/>
					<element geometry="Left=250;Top=396;Right=390;Bottom=436;" subject="EAID_A1_N9"/>
					<element geometry="Left=250;Top=460;Right=390;Bottom=500;" subject="EAID_A1_N10"/>
					<element geometry="Left=290;Top=580;Right=430;Bottom=620;" subject="EAID_A1_N11"/>
					<element geometry="Left=510;Top=654;Right=530;Bottom=674;" subject="EAID_A1_N12"/>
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
