// Sends a byte to the loopback port or Unix socket in its input, and says whether it could.
#include <arpa/inet.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static char word[32], target[100];

static int is(const char *name) { return strcmp(word, name) == 0; }

static int send_byte(int socket, void *address, socklen_t length) {
    return !connect(socket, address, length) && write(socket, "!", 1) == 1;
}

static int send_to_port(int type) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(target))};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return send_byte(socket(AF_INET, type, 0), &address, sizeof address);
}

static int send_to_name(int socket, int abstract) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strcpy(address.sun_path + abstract, target);
    return send_byte(socket, &address, offsetof(struct sockaddr_un, sun_path) + abstract + strlen(target));
}

int main(void) {
    int allowed, pair[2];
    if (scanf("%31s %99[^\n]", word, target) != 2) return 1;
    if (is("tcp")) allowed = send_to_port(SOCK_STREAM);
    else if (is("udp")) allowed = send_to_port(SOCK_DGRAM);
    else if (is("unix")) allowed = send_to_name(socket(AF_UNIX, SOCK_STREAM, 0), 0);
    else if (is("abstract")) allowed = send_to_name(socket(AF_UNIX, SOCK_STREAM, 0), 1);
    else if (is("pair")) allowed = !socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) && send_to_name(pair[0], 0);
    else return 1;
    puts(allowed ? "allowed" : "denied");
}
