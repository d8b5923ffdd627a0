// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "linux.h"

static pid_t start_child(int cpu, bool call_kernel)
{
	int ready[2];
	pid_t child;
	char byte;

	if (pipe(ready))
		err(1, "pipe");
	child = fork();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		run_on_cpu(cpu);
		close(ready[1]);
		/* The call alone could leave user mode too brief to be sampled. */
		while (call_kernel) {
			getppid();
			spin(50);
		}
		spin(-1);
	}
	close(ready[1]);
	if (child < 0 || read(ready[0], &byte, 1))
		err(1, "cannot start a child");
	close(ready[0]);
	sleep_ms(1);
	return child;
}

pid_t start_spinner(int cpu)
{
	return start_child(cpu, false);
}

pid_t start_syscaller(int cpu)
{
	return start_child(cpu, true);
}

void stop_child(pid_t child)
{
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

static void ignore_signal(int number)
{
}

void run_kvm_guest(int el, unsigned int ms)
{
	const __u32 spin_for_ever = 0x14000000;
	__u32 *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kvm_userspace_memory_region memory = {
		.memory_size = 4096, .userspace_addr = (unsigned long)code
	};
	__u64 pstate = PSR_I_BIT | PSR_F_BIT | (el ? PSR_MODE_EL1h : PSR_MODE_EL0t);
	struct kvm_one_reg reg = {
		KVM_REG_ARM64 | KVM_REG_SIZE_U64 | KVM_REG_ARM_CORE |
		KVM_REG_ARM_CORE_REG(regs.pstate), (unsigned long)&pstate
	};
	int vm = ioctl(open("/dev/kvm", O_RDWR), KVM_CREATE_VM, 0);
	int cpu = ioctl(vm, KVM_CREATE_VCPU, 0);
	struct kvm_vcpu_init init;

	*code = spin_for_ever;
	if (ioctl(vm, KVM_SET_USER_MEMORY_REGION, &memory) ||
	    ioctl(vm, KVM_ARM_PREFERRED_TARGET, &init) || ioctl(cpu, KVM_ARM_VCPU_INIT, &init) ||
	    ioctl(cpu, KVM_SET_ONE_REG, &reg))
		err(1, "cannot set up a KVM guest");

	signal(SIGALRM, ignore_signal);
	ualarm(ms * 1000, 0);
	if (ioctl(cpu, KVM_RUN, 0) != -1 || errno != EINTR)
		err(1, "the KVM guest stopped");
}

struct perf_event_attr user_loads_attr(const char *pmu)
{
	struct perf_event_attr attr = event_attr(pmu, "event=0x06");

	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	return attr;
}

static __attribute__((__noinline__)) __u64 loads_around(int fd, __u64 turns)
{
	__u64 before = event_count(fd);

	turns++;
	asm volatile("1: ldr xzr, [sp]; subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
	return event_count(fd) - before;
}

__u64 count_user_loads(int fd, int cpu, __u64 turns)
{
	cpu_set_t usual;
	__u64 loads;

	sched_getaffinity(0, sizeof(usual), &usual);
	run_on_cpu(cpu);
	/* The first call also binds the library's functions. */
	loads_around(fd, 0);
	loads = loads_around(fd, turns) - loads_around(fd, 0);
	sched_setaffinity(0, sizeof(usual), &usual);
	return loads;
}
