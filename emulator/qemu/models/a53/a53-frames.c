// SPDX-License-Identifier: GPL-2.0-or-later
/* The three CoreSight frames on the bus: permissions, locks and identity. */

#include "qemu/osdep.h"
#include "a53.h"
#include "turns.h"

enum {
	DEVAFF0		= 0xfa8,
	LAR		= 0xfb0,
	LSR		= 0xfb4,
	AUTHSTATUS	= 0xfb8,
	DEVARCH		= 0xfbc,
	DEVID1		= 0xfc4,
	DEVID		= 0xfc8,
	DEVTYPE		= 0xfcc,
	PIDR4		= 0xfd0,
	PIDR0		= 0xfe0,
	CIDR0		= 0xff0,
};

#define LOCK_KEY	0xc5acce55
#define MPIDR_MT	BIT(24)
#define COMPONENT_ID	0xb105900d

struct identity {
	uint32_t devarch, devid, devid1, devtype, pidr;
	/* The AUTHSTATUS fields that exist. */
	uint32_t auth_mask;
};

static const struct identity cti_identity = { 0x47701a14, 0x01040800, 0, 0x14, 0x004bb9a8, 0x0f };

/* Arm's code as the designer, and QEMU's revision of the core. */
static uint32_t peripheral_id(struct a53_core *core, uint32_t part)
{
	return extract32(core->cpu->midr, 0, 4) << 20 | 0xbb000 | part;
}

static struct identity pmu_identity(struct a53_core *core)
{
	return (struct identity) {
		.devarch = 0x47702a16,
		.devid = a53_has_pmpcsr(core),
		.devtype = 0x16,
		.pidr = peripheral_id(core, core->kind->pmu_part),
		.auth_mask = 0xcc,
	};
}

static struct identity debug_identity(struct a53_core *core)
{
	return (struct identity) {
		.devarch = core->kind->dynamiq ? 0x47708a15 : 0x47706a15,
		.devid = (a53_has_edpcsr(core) ? 3 : 0) |
			 (core->switches & A53_ANNOUNCES_DOPD ? 0x10 : 0),
		.devid1 = a53_has_edpcsr(core) ? 2 : 0,
		.devtype = 0x15,
		.pidr = peripheral_id(core, core->kind->debug_part),
		.auth_mask = 0xff,
	};
}

static bool is_pmpcsr(struct a53_core *core, hwaddr offset)
{
	return offset >= PMPCSR_LO && offset <= PMCID2SR && a53_has_pmpcsr(core);
}

bool a53_double_locked(struct a53_core *core)
{
	bool set = core->cpu->env.cp15.osdlr_el1 & 1 || core->switches & A53_DOUBLE_LOCK;

	return set && a53_running(core) && !core->debug.no_power_down_request;
}

static bool secure_invasive_debug(struct a53_core *core)
{
	return core->auth & A53_AUTH_DBGEN && core->auth & A53_AUTH_SPIDEN;
}

bool a53_debug_access_disabled(struct a53_core *core)
{
	return !(core->auth & A53_AUTH_DBGEN) ||
	       (!secure_invasive_debug(core) && core->cpu->env.cp15.mdcr_el3 & MDCR_EDAD);
}

bool a53_pmu_access_disabled(struct a53_core *core)
{
	bool epmad = core->cpu->env.cp15.mdcr_el3 & MDCR_EPMAD ||
		     core->switches & A53_MONITOR_SETS_EPMAD;

	if (core->switches & A53_EPMAD_BY_NIDEN)
		return !a53_noninvasive_debug(core) ||
		       (epmad && !a53_secure_noninvasive_debug(core));
	return !(core->auth & A53_AUTH_DBGEN) || (epmad && !secure_invasive_debug(core));
}

static bool core_domain_reachable(struct a53_core *core)
{
	if (core->in_reset && core->switches & A53_ABORTS_IN_RESET)
		return false;
	return core->powered && !a53_double_locked(core);
}

static bool pmu_permits(struct a53_core *core, hwaddr offset)
{
	if (offset >= DEVAFF0)
		return true;
	if (!core_domain_reachable(core) || core->os_lock)
		return false;
	if (is_pmpcsr(core, offset) || !a53_pmu_access_disabled(core))
		return true;
	if (!core->pmu_locked)
		core->debug.sticky_status |= EDPRSR_SPMAD;
	return false;
}

static bool debug_permits(struct a53_core *core, hwaddr offset)
{
	if (offset >= DEVAFF0 || offset == EDPRCR || offset == EDPRSR)
		return true;
	if (!core_domain_reachable(core))
		return false;
	if (offset != OSLAR)
		return offset == MIDR || !core->os_lock;
	if (!(core->switches & A53_EDAD_GUARDS_OSLAR && a53_debug_access_disabled(core)))
		return true;
	if (!core->debug_locked)
		core->debug.sticky_status |= EDPRSR_SDAD;
	return false;
}

/* The CTI is in the debug power domain. */
static bool cti_permits(struct a53_core *core, hwaddr offset)
{
	return true;
}

/* Tallies an access, and tells whether it goes ahead. */
static bool admit(struct a53_core *core, bool (*permits)(struct a53_core *, hwaddr), hwaddr offset)
{
	bool permitted;

	if (core->later_accesses && !--core->later_accesses) {
		a53_pmu_sync(core);
		a53_command(core, core->later_command);
		a53_pmu_rearm(core);
	}
	a53_halt_advance(core);

	permitted = permits(core, offset) && !core->aborts_next_access;
	core->aborts_next_access = false;
	permitted &= !(core->switches &
		       (A53_DEBUG_DOMAIN_OFF | A53_DEBUG_CLOCK_OFF | A53_DEBUG_POWER_OFF));
	core->tally[A53_TALLY_ACCESSES]++;
	core->tally[A53_TALLY_ERRORS] += !permitted;
	if (core->switches & A53_ACCESSES_STALL && a53_awake(core)) {
		a53_pmu_sync(core);
		a53_pmu_count(core, EVENT_CPU_CYCLES, A53_STALL_CYCLES);
		a53_pmu_rearm(core);
	}
	if (core->bus_delay_ns)
		turns_stall(core->bus_delay_ns);
	return permitted;
}

static uint32_t read_management(struct a53_core *core, hwaddr offset,
				struct identity id, bool locked)
{
	uint32_t pidr = id.pidr ^ (core->switches & A53_WRONG_PART ? 0x4 : 0);

	switch (offset) {
	case DEVAFF0:
		return BIT(31) | (core->kind->dynamiq ? MPIDR_MT : 0) |
		       arm_cpu_mp_affinity(core->cpu);
	case LSR:
		return locked ? 3 : 1;
	case AUTHSTATUS:
		return id.auth_mask & (0xaa | a53_secure_noninvasive_debug(core) << 6 |
				       secure_invasive_debug(core) << 4 |
				       a53_noninvasive_debug(core) << 2 |
				       !!(core->auth & A53_AUTH_DBGEN));
	case DEVARCH:
		return id.devarch;
	case DEVID1:
		return id.devid1;
	case DEVID:
		return id.devid;
	case DEVTYPE:
		return id.devtype;
	case PIDR4:
		return 0x04;
	case PIDR0 ... PIDR0 + 0xc:
		return extract32(pidr, 2 * (offset - PIDR0), 8);
	case CIDR0 ... CIDR0 + 0xc:
		return extract32(COMPONENT_ID, 2 * (offset - CIDR0), 8);
	}
	return 0;
}

static MemTxResult pmu_frame_read(void *opaque, hwaddr offset, uint64_t *value,
				  unsigned int size, MemTxAttrs attrs)
{
	struct a53_core *core = opaque;

	if (!admit(core, pmu_permits, offset))
		return MEMTX_ERROR;
	if (offset >= DEVAFF0)
		*value = read_management(core, offset, pmu_identity(core), core->pmu_locked);
	else if (is_pmpcsr(core, offset))
		*value = a53_pmpcsr_read(core, offset);
	else
		*value = a53_pmu_read(core, offset);
	if (offset == PMCR && core->switches & A53_PMCR_SHOWS_IDENTITY)
		*value |= a53_pmcr_identity(core, a53_counters(core));
	return MEMTX_OK;
}

static MemTxResult pmu_frame_write(void *opaque, hwaddr offset, uint64_t value,
				   unsigned int size, MemTxAttrs attrs)
{
	struct a53_core *core = opaque;

	if (!admit(core, pmu_permits, offset))
		return MEMTX_ERROR;
	if (offset == LAR)
		core->pmu_locked = value != LOCK_KEY;
	else if (!core->pmu_locked &&
		 !(offset == PMSWINC && core->switches & A53_NO_EXTERNAL_SWINC))
		a53_pmu_write(core, offset, value, a53_counter_mask(a53_counters(core)));
	return MEMTX_OK;
}

static MemTxResult debug_frame_read(void *opaque, hwaddr offset, uint64_t *value,
				    unsigned int size, MemTxAttrs attrs)
{
	struct a53_core *core = opaque;

	if (!admit(core, debug_permits, offset))
		return MEMTX_ERROR;
	*value = offset < DEVAFF0 ? a53_debug_read(core, offset) :
		 read_management(core, offset, debug_identity(core), core->debug_locked);
	return MEMTX_OK;
}

static MemTxResult debug_frame_write(void *opaque, hwaddr offset, uint64_t value,
				     unsigned int size, MemTxAttrs attrs)
{
	struct a53_core *core = opaque;

	if (!admit(core, debug_permits, offset))
		return MEMTX_ERROR;
	if (offset == LAR)
		core->debug_locked = value != LOCK_KEY;
	else if (!core->debug_locked)
		a53_debug_write(core, offset, value);
	return MEMTX_OK;
}

static MemTxResult cti_frame_read(void *opaque, hwaddr offset, uint64_t *value,
				  unsigned int size, MemTxAttrs attrs)
{
	struct a53_core *core = opaque;

	if (!admit(core, cti_permits, offset))
		return MEMTX_ERROR;
	*value = offset < DEVAFF0 ? a53_cti_read(core, offset) :
		 read_management(core, offset, cti_identity, core->cti.locked);
	return MEMTX_OK;
}

static MemTxResult cti_frame_write(void *opaque, hwaddr offset, uint64_t value,
				   unsigned int size, MemTxAttrs attrs)
{
	struct a53_core *core = opaque;

	if (!admit(core, cti_permits, offset))
		return MEMTX_ERROR;
	if (offset == LAR)
		core->cti.locked = value != LOCK_KEY;
	else if (!core->cti.locked)
		a53_cti_write(core, offset, value);
	return MEMTX_OK;
}

/* Only 32-bit accesses are known to work, so any other is a guest error. */
const MemoryRegionOps a53_pmu_frame_ops = {
	.read_with_attrs = pmu_frame_read,
	.write_with_attrs = pmu_frame_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 4 },
};

const MemoryRegionOps a53_debug_frame_ops = {
	.read_with_attrs = debug_frame_read,
	.write_with_attrs = debug_frame_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 4 },
};

const MemoryRegionOps a53_cti_frame_ops = {
	.read_with_attrs = cti_frame_read,
	.write_with_attrs = cti_frame_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 4 },
};
