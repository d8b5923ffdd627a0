# SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
%YAML 1.2
---
$id: http://devicetree.org/schemas/perf/arm,cortex-a53-external-pmu.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Memory-mapped PMU of an Arm Cortex-A53 core

maintainers:
  - The extpmu maintainers <maintainers@extpmu.example>

description:
  Each Cortex-A53 core shows its performance counters in one CoreSight frame,
  and its power state and PC samples in another, so that other cores can measure
  it. The frames say which core they belong to, and that core needs no CPU node.
  Where the platform forbids debug access, as a ZynqMP does after a secure boot,
  any access can stop the system, so SoC files must leave the node disabled.

properties:
  compatible:
    const: arm,cortex-a53-external-pmu

  reg:
    items:
      - description: the PMU frame
      - description:
          the debug frame, which an arm,coresight-cpu-debug node may cover too

  reg-names:
    items:
      - const: pmu
      - const: debug

  interrupts:
    maxItems: 1
    description:
      The counter overflow interrupt, if it can be routed to another core. It
      must not also be in the CPU PMU's node.

required:
  - compatible
  - reg
  - reg-names

additionalProperties: false

examples:
  - |
    #include <dt-bindings/interrupt-controller/arm-gic.h>

    pmu@fef30000 {
        compatible = "arm,cortex-a53-external-pmu";
        reg = <0xfef30000 0x1000>, <0xfef10000 0x1000>;
        reg-names = "pmu", "debug";
        interrupts = <GIC_SPI 146 IRQ_TYPE_LEVEL_HIGH>;
    };
