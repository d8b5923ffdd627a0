# SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
%YAML 1.2
---
$id: http://devicetree.org/schemas/perf/arm,cortex-a53-external-pmu.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Memory-mapped PMU of an Arm Cortex-A core

maintainers:
  - The extpmu maintainers <maintainers@extpmu.example>

description:
  An Armv8-A core shows its performance counters in one CoreSight frame and its
  power state in another, so that other cores can measure it. One of the two also
  gives samples of its PC.
  The frames say which core they belong to, and that core needs no CPU node.
  Where the platform forbids debug access, as a ZynqMP does after a secure boot,
  any access can stop the system. So SoC files must leave the node disabled, and
  should list whatever the frames need in resets, clocks and power-domains.

properties:
  compatible:
    oneOf:
      - enum:
          - arm,cortex-a35-external-pmu
          - arm,cortex-a53-external-pmu
          - arm,cortex-a55-external-pmu
          - arm,cortex-a57-external-pmu
          - arm,cortex-a72-external-pmu
          - arm,cortex-a76-external-pmu
      - const: arm,armv8-external-pmu
        description: Any Armv8-A core. Its frames say which kind it is.

  reg:
    minItems: 2
    items:
      - description: the PMU frame
      - description:
          the debug frame, which an arm,coresight-cpu-debug node may cover too
      - description:
          the cross-trigger interface of that core, through which it can be halted

  reg-names:
    minItems: 2
    items:
      - const: pmu
      - const: debug
      - const: cti

  interrupts:
    maxItems: 1
    description:
      The counter overflow interrupt, if it can be routed to another core. It
      must not also be in the CPU PMU's node.

  resets:
    minItems: 1
    maxItems: 4
    description:
      The resets of the debug logic, in any order. The frames must not be touched
      while one is asserted. They belong to the boot firmware, so the operating
      system only reads their state.

  clocks:
    minItems: 1
    maxItems: 8
    description: The clocks that an access to the frames needs, in any order.

  power-domains:
    maxItems: 1
    description: The power domain of the debug logic, not that of the core.

  memory-region:
    minItems: 1
    maxItems: 8
    description:
      The RAM of the firmware that runs on this core, which the operating system
      may read to name the firmware's tasks and to show its variables. Each
      region must have no-map, and consist of whole pages.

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
        resets = <&zynqmp_reset 74>, <&zynqmp_reset 75>;
        memory-region = <&core3_firmware>;
    };
