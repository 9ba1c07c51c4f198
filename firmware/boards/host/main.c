/* The application as a process. Its serial port is one TCP connection on loopback, whose address it
 * prints, and its speaker is a clock and, if named, a file of raw samples.
 *
 *     firmware PACE SAMPLES_PER_POLL INPUT_BYTES [RECORDING]
 *
 * Speech plays at up to PACE times real time. Each poll plays at most SAMPLES_PER_POLL, so a busy
 * computer slows the speaker down with the rest; over 256, the board is slower than real time.
 * At a rate whose frames are shorter than 256 samples, a poll plays less in proportion. */
#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
typedef SOCKET tts_socket_t;
#else
#define _POSIX_C_SOURCE 200809L
#define _DARWIN_C_SOURCE
#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <time.h>
typedef int tts_socket_t;
#endif

#include <stdio.h>
#include <stdlib.h>

#include "app.h"

#define TTS_PORT_MICROS_PER_SECOND 1000000
#define TTS_PORT_NO_SOCKET ((tts_socket_t) - 1)
#define TTS_PORT_LONGEST_PULL 512

static tts_app_t tts_port_app;
static tts_socket_t tts_port_connection;
static FILE *tts_port_recording;
static unsigned tts_port_pace, tts_port_samples_per_poll;

static void tts_port_require(bool success, const char *action) {
    if (!success) {
        perror(action);
        exit(EXIT_FAILURE);
    }
}

static uint64_t tts_port_micros(void) {
#ifdef _WIN32
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)((double)count.QuadPart * TTS_PORT_MICROS_PER_SECOND / (double)rate.QuadPart);
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * TTS_PORT_MICROS_PER_SECOND + (uint64_t)now.tv_nsec / 1000;
#endif
}

static bool tts_port_is_ready(bool to_send, int wait_micros) {
    fd_set set;
    FD_ZERO(&set);
    FD_SET(tts_port_connection, &set);
    struct timeval wait = {0, wait_micros};
    fd_set *readable = to_send ? NULL : &set, *writable = to_send ? &set : NULL;
    return select((int)tts_port_connection + 1, readable, writable, NULL, &wait) > 0;
}

/* Ends the process once the host has hung up. */
static size_t tts_port_moved(long count) {
    if (count <= 0) {
        exit(EXIT_SUCCESS);
    }
    return (size_t)count;
}

size_t tts_board_receive(unsigned channel, uint8_t *bytes, size_t capacity) {
    (void)channel;
    return tts_port_is_ready(false, 0)
               ? tts_port_moved(recv(tts_port_connection, (char *)bytes, (uint16_t)capacity, 0))
               : 0;
}

size_t tts_board_send(unsigned channel, const uint8_t *bytes, size_t count) {
    (void)channel;
    return tts_port_is_ready(true, 0)
               ? tts_port_moved(send(tts_port_connection, (const char *)bytes, (uint16_t)count, 0))
               : 0;
}

uint32_t tts_board_millis(void) {
    return (uint32_t)(tts_port_micros() / 1000);
}

uint32_t tts_board_cycles(void) {
    return (uint32_t)tts_port_micros();
}

void tts_board_yield(bool idle) {
    static uint64_t last_pull;
    const unsigned rate = TTS_SAMPLE_RATE * (tts_app_busy(&tts_port_app) ? tts_port_pace : 1);
    const uint64_t period = (uint64_t)tts_port_samples_per_poll * TTS_PORT_MICROS_PER_SECOND / rate;
    const uint64_t elapsed = tts_port_micros() - last_pull;
    if (elapsed >= period) {
        int16_t pcm[TTS_PORT_LONGEST_PULL];
        last_pull += elapsed < 2 * period ? period : elapsed;
        tts_app_pull(&tts_port_app, pcm, tts_port_samples_per_poll);
        tts_port_require(!tts_port_recording || fwrite(pcm, sizeof *pcm, tts_port_samples_per_poll,
                                                       tts_port_recording),
                         "record");
    } else if (idle) {
        tts_port_is_ready(false, (int)(period - elapsed));
    }
}

static tts_socket_t tts_port_accept_host(void) {
#ifdef _WIN32
    WSADATA winsock;
    tts_port_require(WSAStartup(MAKEWORD(2, 2), &winsock) == 0, "start Winsock");
#endif
    struct sockaddr_in address = {.sin_family = AF_INET};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    const tts_socket_t listener = socket(AF_INET, SOCK_STREAM, 0);
    tts_port_require(listener != TTS_PORT_NO_SOCKET &&
                         bind(listener, (struct sockaddr *)&address, size) == 0 &&
                         listen(listener, 1) == 0 &&
                         getsockname(listener, (struct sockaddr *)&address, &size) == 0,
                     "listen");
    printf("Waiting for a connection on 127.0.0.1:%u\n", (unsigned)ntohs(address.sin_port));
    fflush(stdout);

    const tts_socket_t host = accept(listener, NULL, NULL);
    tts_port_require(host != TTS_PORT_NO_SOCKET, "accept");
    const int on = 1;
    setsockopt(host, IPPROTO_TCP, TCP_NODELAY, (const char *)&on, sizeof on);
    return host;
}

int main(int argc, char **argv) {
    tts_port_pace = argc > 3 ? (unsigned)atoi(argv[1]) : 0;
    const unsigned block = TTS_FRAME_SAMPLES < 256 ? TTS_FRAME_SAMPLES : 256;
    tts_port_samples_per_poll = argc > 3 ? (unsigned)atoi(argv[2]) * block / 256 : 0;
    if (tts_port_pace == 0 || tts_port_samples_per_poll == 0 ||
        tts_port_samples_per_poll > TTS_PORT_LONGEST_PULL) {
        fputs("usage: firmware PACE SAMPLES_PER_POLL INPUT_BYTES [RECORDING]\n", stderr);
        return EXIT_FAILURE;
    }
    if (argc > 4) {
        tts_port_recording = fopen(argv[4], "wb");
        tts_port_require(tts_port_recording != NULL, argv[4]);
        setvbuf(tts_port_recording, NULL, _IONBF, 0);
    }
    const tts_board_t board = {
        .output = "simulated",
        .clock_hz = TTS_PORT_MICROS_PER_SECOND,
        .input_bytes = (uint16_t)atoi(argv[3]),
        .output_samples = (uint16_t)tts_port_samples_per_poll,
        .channels = 1,
    };
    tts_app_init(&tts_port_app, &board);
    tts_port_connection = tts_port_accept_host();
    for (;;) {
        tts_app_poll(&tts_port_app);
    }
}
