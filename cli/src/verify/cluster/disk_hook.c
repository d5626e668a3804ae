/*
 * The disk of a throw-away server, preloaded into it as the proxy is put between servers.
 *
 * With wal_sync_method = fdatasync, PostgreSQL flushes WAL with fdatasync and all other files with
 * fsync. A WAL flush takes the model's 1ms, and hangs for as long as the file named by
 * WALSCOPE_STALL exists. Nothing is really synced: no scenario that runs here loses power, and the
 * machine's other disk traffic stays out of the timing.
 */

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int fdatasync(int fd)
{
	const struct timespec flush = {0, 1000000};
	const char *stall = getenv("WALSCOPE_STALL");

	(void) fd;
	do
		nanosleep(&flush, NULL);
	while (stall != NULL && access(stall, F_OK) == 0);
	return 0;
}

int fsync(int fd)
{
	(void) fd;
	return 0;
}
