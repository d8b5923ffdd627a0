// SPDX-License-Identifier: GPL-2.0
/* Times as users type them, and JSON. */

#include "check.h"
#include "util/duration.h"
#include "util/json.h"

static __u64 ns_of(const char *text)
{
	__u64 ns = 0;

	check(!duration_parse(&ns, "--max", text), __FILE__, __LINE__, text);
	return ns;
}

TEST(a_time_may_be_typed_in_many_ways)
{
	static const char * const ways[] = {
		"200us", "200 US", " 200us\r\n", "200\u00b5s", "200\u03bcs", "0.2ms", ".0002s",
		"2e5ns", "200usec", "0xc8us",
	};

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++)
		CHECK_EQ(ns_of(ways[i]), 200000);
	CHECK_EQ(ns_of("90min"), ns_of("1.5h"));
	CHECK_EQ(ns_of("1d"), 86400e9);
}

TEST(a_time_needs_a_unit_and_a_size)
{
	static const char * const malformed[] = { "", "200", "us", "1,5ms", "2 us 3", "5kHz" };
	static const char * const absurd[] = { "0s", "-1ms", "0.1ns", "1e30s", "nan s", "inf s" };
	__u64 ns;

	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++)
		CHECK_FAILS(duration_parse(&ns, "--max", malformed[i]), "--max takes a time with");
	for (size_t i = 0; i < ARRAY_SIZE(absurd); i++)
		CHECK_FAILS(duration_parse(&ns, "--max", absurd[i]), "from 1ns to 10000d");
}

TEST(a_time_is_printed_in_a_unit_that_suits_it)
{
	__autofree char *text = duration_text(1500000);

	CHECK(!strcmp(text, "1.5 ms"));
}

TEST(json_keeps_any_name_as_text)
{
	__autofree char *text = NULL;
	size_t size;
	struct json json = { .to = open_memstream(&text, &size) };

	json_open(&json, NULL, '{');
	json_string(&json, "a\"b", "\\\n\xff\u00e9");
	json_open(&json, "list", '[');
	json_number(&json, NULL, NAN, 1);
	json_number(&json, NULL, -2.5, 2);
	json_integer(&json, NULL, ~0ULL);
	json_string(&json, NULL, NULL);
	json_close(&json, ']');
	json_bool(&json, "last", true);
	json_close(&json, '}');
	fclose(json.to);
	CHECK_HAS(text, "{\"a\\\"b\": \"\\\\\\\\x0a\\\\xff\u00e9\", \"list\": [");
	CHECK_HAS(text, "\"list\": [null, -2.50, 18446744073709551615, null], \"last\": true}\n");
}
