# SPDX-License-Identifier: GPL-2.0

# Any kernel can still clean, and does so without its configuration.
ifdef CONFIG_MODULES
ifneq ($(filter 2.% 3.% 4.% 5.% 6.0,$(VERSION).$(PATCHLEVEL)),)
$(error extpmu needs Linux 6.1 or later, but this kernel is $(VERSION).$(PATCHLEVEL))
endif
endif

# Vendor kernels backport, so look for each feature and ignore the version.
extpmu-has = $(shell grep -qs '$(2)' $(srctree)/include/linux/$(3) && echo -DEXTPMU_HAS_$(1))

extpmu-features := \
	$(call extpmu-has,CPC_POINTERS,[*] *__percpu [*]cpu_pmu_context,perf_event.h) \
	$(call extpmu-has,DYN_SIZE,dyn_size;,perf_event.h) \
	$(call extpmu-has,HRTIMER_SETUP,void hrtimer_setup,hrtimer.h) \
	$(call extpmu-has,ORIG_TYPE,orig_type;,perf_event.h) \
	$(call extpmu-has,PMU_PARENT,struct device.*[*]parent;,perf_event.h) \
	$(call extpmu-has,SAVE_RAW_DATA,void perf_sample_save_raw_data,perf_event.h) \
	$(shell grep -A1 -s 'void perf_sample_save_raw_data' $(srctree)/include/linux/perf_event.h | \
		grep -q 'struct perf_event [*]' && echo -DEXTPMU_HAS_RAW_DATA_EVENT) \
	$(call extpmu-has,SPLIT_CONTEXTS,perf_event_ctxp[[],sched.h) \
	$(call extpmu-has,UPROBE_COOKIE,__u64 [*]data,uprobes.h) \
	$(call extpmu-has,UPROBE_FILTER_CTX,enum uprobe_filter_ctx,uprobes.h) \
	$(call extpmu-has,UPROBE_NOSYNC,uprobe_unregister_nosync,uprobes.h) \
	$(call extpmu-has,A64_IS_NOP,aarch64_insn_is_nop,../../arch/arm64/include/asm/insn.h) \
	$(call extpmu-has,WRMSRQ,wrmsrq,../../arch/x86/include/asm/msr.h)

subdir-ccflags-y := -I$(src)/include -include $(src)/include/extpmu/compat.h $(extpmu-features)

# Each folder's own Kbuild decides whether its module fits this kernel.
ifeq ($(CONFIG_PERF_EVENTS),y)
obj-m += $(patsubst $(src)/%Kbuild,%,$(wildcard $(src)/drivers/*/Kbuild))
else ifdef CONFIG_MODULES
$(warning extpmu: building nothing, because this kernel lacks CONFIG_PERF_EVENTS)
endif
