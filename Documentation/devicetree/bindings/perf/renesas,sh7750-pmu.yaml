# SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
%YAML 1.2
---
$id: http://devicetree.org/schemas/perf/renesas,sh7750-pmu.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Renesas SH-4 performance counters

maintainers:
  - The extpmu maintainers <maintainers@extpmu.example>

description:
  Two 48-bit counters with no interrupt, as in the SH7750 and SH7091. They have
  no ID register, so the node is what says that a part has them. The SH-4A has a
  different unit.

properties:
  compatible:
    const: renesas,sh7750-pmu

  reg:
    items:
      - description: PMCR1 and PMCR2
      - description: PMCTR1H to PMCTR2L

required:
  - compatible
  - reg

additionalProperties: false

examples:
  - |
    pmu@ff000084 {
        compatible = "renesas,sh7750-pmu";
        reg = <0xff000084 0x08>, <0xff100004 0x10>;
    };
