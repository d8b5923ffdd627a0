// SPDX-License-Identifier: GPL-2.0
/* mvp-run: workloads for the MVP, each checked against the CPU. */

#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "layers.h"

#define noinline __attribute__((__noinline__))

#define EXIT_USAGE		2
#define MAX_ELEMENTS		1048576
#define CLOCK_MHZ		78
#define DEFAULT_INFERENCES	1000
/* For the small tensors, and the gaps between all. */
#define SPARE_BYTES		16384

static const char usage[] =
	"usage: mvp-run [--device N] fc INPUTS OUTPUTS\n"
	"       mvp-run [--device N] add ELEMENTS\n"
	"       mvp-run [--device N] net [INFERENCES]\n"
	"       mvp-run [--device N] wait MILLISECONDS\n\n"
	"Runs int8 layers on /dev/mvpN (0 by default), and checks them against the CPU.\n\n"
	"  fc    one fully connected layer: an even number of inputs up to 2048, and\n"
	"        up to 1024 outputs\n"
	"  add   one sum of two vectors of up to 1048576 elements\n"
	"  net   a network of four layers, 1000 times by default\n"
	"  wait  one long program that computes nothing: up to 1024 ms at 78 MHz\n";

static unsigned int parse_number(const char *name, const char *text)
{
	char *end;
	long value = strtol(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);

	if (end == text || end[strspn(end, " \t\r\n")] || value < 0 || value > INT_MAX)
		errx(EXIT_USAGE, "%s takes a whole number, not '%s'", name, text);
	return value;
}

static unsigned int parse_count(const char *name, const char *text, unsigned int limit)
{
	unsigned int count = parse_number(name, text);

	if (!count || count > limit)
		errx(EXIT_USAGE, "%s must be from 1 to %u, not %u", name, limit, count);
	return count;
}

static unsigned int run_fc(int number, unsigned int inputs, unsigned int outputs)
{
	struct fc_layer layer;
	struct device device;

	if (inputs % 2)
		errx(EXIT_USAGE, "INPUTS must be even, because the MVP takes them in pairs");
	device = device_open(number, inputs * outputs + SPARE_BYTES);
	layer = fc_make(&device, random_tensor(&device, inputs), outputs);
	fc_run(&device, &layer);
	return fc_errors(&device, &layer);
}

static unsigned int run_add(int number, unsigned int elements)
{
	struct device device = device_open(number, 3 * elements + SPARE_BYTES);
	struct tensor left = random_tensor(&device, elements);
	struct add_layer layer = add_make(&device, left, random_tensor(&device, elements));

	add_run(&device, &layer);
	return add_errors(&device, &layer);
}

struct network {
	struct device device;
	struct fc_layer input, hidden, output;
	struct add_layer residual;
};

/* A function for each layer, because that is what perf report lists. */
static noinline void input_layer(struct network *net)
{
	fc_run(&net->device, &net->input);
}

static noinline void hidden_layer(struct network *net)
{
	fc_run(&net->device, &net->hidden);
}

static noinline void residual_layer(struct network *net)
{
	add_run(&net->device, &net->residual);
}

static noinline void output_layer(struct network *net)
{
	fc_run(&net->device, &net->output);
}

static unsigned int run_net(int number, unsigned int inferences)
{
	struct network net = { .device = device_open(number, SPARE_BYTES) };
	struct device *device = &net.device;

	net.input = fc_make(device, random_tensor(device, 32), 64);
	net.hidden = fc_make(device, net.input.output, 64);
	net.residual = add_make(device, net.input.output, net.hidden.output);
	net.output = fc_make(device, net.residual.output, 10);

	while (inferences--) {
		input_layer(&net);
		hidden_layer(&net);
		residual_layer(&net);
		output_layer(&net);
	}
	return fc_errors(device, &net.input) + fc_errors(device, &net.hidden) +
	       add_errors(device, &net.residual) + fc_errors(device, &net.output);
}

static unsigned int run_wait(int number, unsigned int ms)
{
	struct device device = device_open(number, SPARE_BYTES);
	struct extpmu_mvp_run run = noops(1000, CLOCK_MHZ, ms);

	if (device_run(&device, &run))
		err(1, "the program failed");
	return 0;
}

static unsigned int run_workload(int number, int count, char **words)
{
	if (count == 3 && !strcasecmp(words[0], "fc"))
		return run_fc(number, parse_count("INPUTS", words[1], 2 * MAX_LENGTH),
			      parse_count("OUTPUTS", words[2], MAX_LENGTH));
	if (count == 2 && !strcasecmp(words[0], "add"))
		return run_add(number, parse_count("ELEMENTS", words[1], MAX_ELEMENTS));
	if (count == 2 && !strcasecmp(words[0], "net"))
		return run_net(number, parse_count("INFERENCES", words[1], INT_MAX));
	if (count == 1 && !strcasecmp(words[0], "net"))
		return run_net(number, DEFAULT_INFERENCES);
	if (count == 2 && !strcasecmp(words[0], "wait"))
		return run_wait(number, parse_count("MILLISECONDS", words[1], MAX_LENGTH));

	fputs(usage, stderr);
	exit(EXIT_USAGE);
}

int main(int argc, char **argv)
{
	static const struct option names[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option, number = 0;
	unsigned int errors;

	while ((option = getopt_long(argc, argv, "d:h", names, NULL)) != -1) {
		if (option != 'd') {
			fputs(usage, option == 'h' ? stdout : stderr);
			return option == 'h' ? 0 : EXIT_USAGE;
		}
		number = parse_number("--device", optarg);
	}

	errors = run_workload(number, argc - optind, argv + optind);
	if (errors)
		errx(1, "%u outputs differ from the CPU's", errors);
	puts("The MVP's outputs match the CPU's.");
	return 0;
}
