#include "base/tls/certificate.h"

#include "base/error.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)

struct certificate {
    const settings_tls_t *settings;
    SSL_CTX *context;
    char *tried; /* how the files were at the last attempt */
};

static bool fail(GError **error, const char *what, const char *path, const char *fault)
{
    ERR_clear_error();
    return error_set(error, BASE_ERROR_INVALID, "cannot use the TLS %s %s: %s", what, path, fault);
}

static bool check_file(const char *what, const char *path, mode_t forbidden, GError **error)
{
    struct stat file;
    if (stat(path, &file) != 0 || access(path, R_OK) != 0)
        return fail(error, what, path, g_strerror(errno));
    if (!S_ISREG(file.st_mode))
        return fail(error, what, path, "it is not a file");
    return !(file.st_mode & forbidden) ||
           fail(error, what, path, "other users can read or change it; run chmod o= on it");
}

static bool use_chain(SSL_CTX *context, const char *path, GError **error)
{
    if (SSL_CTX_use_certificate_chain_file(context, path) == 1)
        return true;
    unsigned long code = ERR_peek_error();
    const char *reason = ERR_reason_error_string(code);
    bool is_pem = reason && ERR_GET_REASON(code) != PEM_R_NO_START_LINE;
    return fail(error, "certificate", path, is_pem ? reason : "it has no certificate in PEM form");
}

/* Without this, OpenSSL would ask at the terminal. */
static int note_passphrase(G_GNUC_UNUSED char *buffer, G_GNUC_UNUSED int size,
                           G_GNUC_UNUSED int writing, void *asked)
{
    *(bool *)asked = true;
    return -1;
}

static bool use_key(SSL_CTX *context, const char *path, GError **error)
{
    bool asked = false;
    g_autoptr(BIO) file = BIO_new_file(path, "r");
    g_autoptr(EVP_PKEY) key =
        file ? PEM_read_bio_PrivateKey(file, NULL, note_passphrase, &asked) : NULL;
    if (!key)
        return fail(error, "key", path,
                    asked ? "it has a passphrase; `openssl pkey` writes a copy without"
                          : "it has no private key in PEM form");
    return (SSL_CTX_use_PrivateKey(context, key) == 1 && SSL_CTX_check_private_key(context) == 1) ||
           fail(error, "key", path, "it does not match the first certificate of the chain");
}

static SSL_CTX *load(const settings_tls_t *settings, GError **error)
{
    g_autoptr(SSL_CTX) context = SSL_CTX_new(TLS_server_method());
    if (!context) {
        fail(error, "certificate", settings->certificate, "OpenSSL cannot start");
        return NULL;
    }
    /* The system's own settings may demand more. */
    if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION)
        SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    /* TLS 1.3 sends tickets after the handshake. A client that reads them in one thread while
     * another writes, as stomp.py does, may lose what it wrote. */
    SSL_CTX_set_num_tickets(context, 0);

    ERR_clear_error();
    bool usable = check_file("certificate", settings->certificate, 0, error) &&
                  check_file("key", settings->key, S_IROTH | S_IWOTH, error) &&
                  use_chain(context, settings->certificate, error) &&
                  use_key(context, settings->key, error);
    return usable ? g_steal_pointer(&context) : NULL;
}

static bool check_expiry(SSL_CTX *context, const char *path, GError **error)
{
    return X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(context))) > 0 ||
           fail(error, "certificate", path, "it has expired");
}

/* Changes when a file is written, replaced, linked elsewhere or given another mode. */
static char *describe_files(const settings_tls_t *settings)
{
    GString *text = g_string_new(NULL);
    const char *const paths[] = {settings->certificate, settings->key};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct stat file = {0};
        stat(paths[i], &file);
        g_string_append_printf(text, "%ju %jd %o %jd.%ld;", (uintmax_t)file.st_ino,
                               (intmax_t)file.st_size, file.st_mode, (intmax_t)file.st_ctim.tv_sec,
                               file.st_ctim.tv_nsec);
    }
    return g_string_free(text, false);
}

certificate_t *certificate_new(const settings_tls_t *settings, GError **error)
{
    g_autoptr(certificate_t) certificate = g_new0(certificate_t, 1);
    certificate->settings = settings;
    certificate->tried = describe_files(settings);
    certificate->context = load(settings, error);
    if (!certificate->context)
        return NULL;
    /* With nothing better to use, it is no reason to keep the broker down. */
    if (!check_expiry(certificate->context, settings->certificate, NULL))
        g_warning("the TLS certificate %s has expired", settings->certificate);
    return g_steal_pointer(&certificate);
}

void certificate_free(certificate_t *certificate)
{
    if (!certificate)
        return;
    SSL_CTX_free(certificate->context);
    g_free(certificate->tried);
    g_free(certificate);
}

static void reload(certificate_t *certificate)
{
    const char *path = certificate->settings->certificate;
    g_autoptr(GError) error = NULL;
    g_autoptr(SSL_CTX) context = load(certificate->settings, &error);
    if (!context || !check_expiry(context, path, &error)) {
        g_warning("%s; the earlier certificate stays in use", error->message);
        return;
    }
    SSL_CTX_free(certificate->context);
    certificate->context = g_steal_pointer(&context);
    g_message("new connections get the changed TLS certificate %s", path);
}

SSL_CTX *certificate_context(certificate_t *certificate)
{
    char *now = describe_files(certificate->settings);
    if (!g_str_equal(now, certificate->tried))
        reload(certificate);
    g_free(certificate->tried);
    certificate->tried = now;
    return certificate->context;
}

bool certificate_check(const settings_t *settings, GError **error)
{
    g_autoptr(SSL_CTX) context = settings->tls.certificate ? load(&settings->tls, error) : NULL;
    return context || !settings->tls.certificate;
}
