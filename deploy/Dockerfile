# From the root of the source: docker build -f deploy/Dockerfile -t posed:0.1.0 .

FROM debian:12-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates
WORKDIR /source
COPY . .
RUN ./dev package

FROM debian:12-slim
RUN --mount=from=build,source=/source/build,target=/packages \
    apt-get update \
    && apt-get install --yes --no-install-recommends /packages/posed_*.deb \
    && rm -r /var/lib/apt/lists/* \
    && install --directory --owner=10001 --group=10001 --mode=0770 /var/lib/posed

# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
# On this address the daemon will not start until it is given authentication, or --insecure.
ENV POSED_LISTEN=0.0.0.0:7470 POSED_DATA_DIR=/var/lib/posed
VOLUME /var/lib/posed
EXPOSE 7470
ENTRYPOINT ["posed"]
