# SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
%YAML 1.2
---
$id: http://devicetree.org/schemas/perf/silabs,mvp.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Silicon Labs Matrix Vector Processor

maintainers:
  - The extpmu maintainers <maintainers@extpmu.example>

description:
  A binary16 accelerator with two performance counters. It runs short programs
  from its registers, and reaches memory as a bus master with 32-bit addresses.
  Its IPVERSION register tells the versions apart.

properties:
  compatible:
    const: silabs,mvp

  reg:
    items:
      - description: the registers and their SET, CLR and TGL aliases, 16 KiB in all

  interrupts:
    maxItems: 1

  clocks:
    items:
      - description: the clock whose cycles the counters count

  dma-coherent: true

required:
  - compatible
  - reg
  - interrupts
  - clocks

additionalProperties: false

examples:
  - |
    #include <dt-bindings/interrupt-controller/arm-gic.h>

    accelerator@a0020000 {
        compatible = "silabs,mvp";
        reg = <0xa0020000 0x4000>;
        interrupts = <GIC_SPI 90 IRQ_TYPE_LEVEL_HIGH>;
        clocks = <&mvp_clock>;
    };
