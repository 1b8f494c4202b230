// A TLS client on OpenSSL: whenever that wants the socket, the fiber waits and the loop goes on.
//
//   https_get HOST PORT [SECONDS]     prints the answer to "GET /", or gives up after 30 seconds
//
// It trusts the system's authorities, or those in the file that SSL_CERT_FILE names.
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <xtc/xtc.hpp>

#include <charconv>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace {

class TlsStream {
 public:
  TlsStream(const std::string& host, std::uint16_t port)
      : socket_(xtc::Socket::connect(host, port)) {
    require(context_ && SSL_CTX_set_default_verify_paths(context_.get()) == 1);
    ssl_.reset(SSL_new(context_.get()));
    require(ssl_ && SSL_set_fd(ssl_.get(), socket_.fd()) == 1);
    SSL_set_verify(ssl_.get(), SSL_VERIFY_PEER, nullptr);
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl_.get()), host.c_str()) != 1) {
      require(SSL_set1_host(ssl_.get(), host.c_str()) == 1 &&
              SSL_set_tlsext_host_name(ssl_.get(), host.c_str()) == 1);
    }
    require(complete([&] { return SSL_connect(ssl_.get()); }));
  }

  void write(std::string_view bytes) {
    std::size_t size = 0;
    require(complete([&] { return SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &size); }));
  }

  // 0 is the end, as the server has signed it.
  std::size_t read(xtc::Buffer buffer) {
    std::size_t size = 0;
    complete([&] { return SSL_read_ex(ssl_.get(), buffer.data, buffer.size, &size); });
    return size;
  }

 private:
  // Repeats a call of OpenSSL until it is done. False if the server has closed the stream.
  bool complete(auto call) {
    for (;;) {
      ERR_clear_error();  // the queue is the thread's, so other fibers use it too
      switch (SSL_get_error(ssl_.get(), call())) {
        case SSL_ERROR_NONE: return true;
        case SSL_ERROR_ZERO_RETURN: return false;
        case SSL_ERROR_WANT_READ: xtc::select(xtc::on_readable(socket_, [] {})); break;
        case SSL_ERROR_WANT_WRITE: xtc::select(xtc::on_writable(socket_, [] {})); break;
        default: require(false);
      }
    }
  }

  void require(bool has_worked) const {
    if (has_worked) return;
    const long verdict = ssl_ ? SSL_get_verify_result(ssl_.get()) : X509_V_OK;
    const char* reason = verdict != X509_V_OK ? X509_verify_cert_error_string(verdict)
                                              : ERR_reason_error_string(ERR_get_error());
    throw std::runtime_error(reason != nullptr ? reason : "the connection was lost");
  }

  xtc::Socket socket_;
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context_{SSL_CTX_new(TLS_client_method()),
                                                             SSL_CTX_free};
  std::unique_ptr<SSL, decltype(&SSL_free)> ssl_{nullptr, SSL_free};
};

void get(const std::string& host, std::uint16_t port) {
  TlsStream stream(host, port);
  stream.write("GET / HTTP/1.0\r\nHost: " + host + "\r\n\r\n");
  char room[4096];
  while (const std::size_t size = stream.read(room)) xtc::write(1, {room, size});
}

bool parse(std::string_view text, std::uint16_t& number) {
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), text.data() + text.size(), number).ptr == end && number != 0;
}

}  // namespace

int main(int argc, char** argv) try {
  std::uint16_t port = 0;
  std::uint16_t seconds = 0;
  if (argc < 3 || argc > 4 || !parse(argv[2], port) || !parse(argc > 3 ? argv[3] : "30", seconds)) {
    std::fputs("usage: https_get HOST PORT [SECONDS]\n", stderr);
    return 2;
  }
  std::signal(SIGPIPE, SIG_IGN);  // OpenSSL writes to the socket itself
  const xtc::Loop loop;
  xtc::Task<bool> in_time = loop.spawn([&] {
    return xtc::with_timeout(std::chrono::seconds(seconds), [&] { get(argv[1], port); });
  });
  if (!in_time.get()) throw std::runtime_error("timed out");
} catch (const std::exception& error) {
  std::fprintf(stderr, "https_get: %s\n", error.what());
  return 1;
}
