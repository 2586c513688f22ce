# Makes the proxy end TLS on both ports. TLS_PEM names one file with the certificate chain and its key.
#   docker compose -f docker-compose.yml -f deploy/compose.tls.yml up -d
services:
  proxy:
    environment:
      TLS_PEM: /etc/hearts/tls.pem
    volumes:
      - ${TLS_PEM:?Set TLS_PEM to the path of a certificate chain and its key}:/etc/hearts/tls.pem:ro
