# SPDX-License-Identifier: GPL-2.0-or-later
specific_ss.add(files('tally.c', 'turns.c'))
specific_ss.add(when: 'CONFIG_XLNX_ZYNQMP_ARM', if_true: files(
  'a53-caches.c',
  'a53-control.c',
  'a53-core.c',
  'a53-cti.c',
  'a53-dcc.c',
  'a53-debug.c',
  'a53-execute.c',
  'a53-frames.c',
  'a53-halt.c',
  'a53-kinds.c',
  'a53-pmu.c',
  'a53-power.c',
  'a53-psci.c',
  'a53-sample.c',
  'a53-sysregs.c',
  'a64-tally.c',
  'mvp-alu.c',
  'mvp-device.c',
  'mvp-sequencer.c',
  'mvp-streams.c',
  'mvp-timing.c',
  'zcu102.c',
  'zynqmp-firmware.c',
))
specific_ss.add(when: 'CONFIG_R2D', if_true: files(
  'sh4-boot.c',
  'sh4-pmu.c',
  'sh4-tally.c',
))
specific_ss.add(when: 'CONFIG_I440FX', if_true: files(
  'netburst-control.c',
  'netburst-count.c',
  'netburst-device.c',
  'netburst-registers.c',
))
