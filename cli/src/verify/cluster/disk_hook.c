/*
 * The disk of a throw-away server, preloaded into it as the proxy is put between servers.
 *
 * A sync of a WAL segment takes the model's 1ms, and hangs for as long as the file named by
 * WALSCOPE_STALL exists. Nothing is really synced: no scenario that runs here loses power, and the
 * machine's other disk traffic stays out of the timing.
 */

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int is_wal(int fd)
{
	char link[32];
	char path[PATH_MAX] = "";
	const char *name;

	snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
	if (readlink(link, path, sizeof path - 1) < 0)
		return 0;
	name = strstr(path, "/pg_wal/");
	return name != NULL && strlen(name) == sizeof "/pg_wal/000000010000000000000001" - 1;
}

int fsync(int fd)
{
	const struct timespec flush = {0, 1000000};
	const char *stall = getenv("WALSCOPE_STALL");

	if (stall != NULL && is_wal(fd))
	{
		do
			nanosleep(&flush, NULL);
		while (access(stall, F_OK) == 0);
	}
	return 0;
}

int fdatasync(int fd)
{
	return fsync(fd);
}
